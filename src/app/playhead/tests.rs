use super::*;
use crate::app::Options;
use crate::app::preview::Preview;
use crate::platform::Headless;
use crate::{Particle, World};

fn scene(speed: u32) -> Scene {
    let emit = format!("emit = {{ rate = 100, duration = 1, lifetime = 2, speed = {speed} }}");
    Scene::parse(&format!("version = 1\ncamera.position = [0, 0, 3]\n[[system]]\n{emit}")).unwrap()
}

/// Does what the window does, until there is a frame to show.
fn settle(playhead: &mut Playhead, session: &mut Session, elapsed: Option<f64>) -> Vec<Particle> {
    loop {
        session.poll([32, 32]).unwrap();
        assert_eq!(session.error(), None);
        if !session.is_suspended() {
            playhead.advance(session, elapsed).unwrap();
            if !playhead.is_seeking() && session.busy_since().is_none() {
                return session.world.particles(None).unwrap();
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_paused_frame_is_that_of_a_fresh_run_after_any_seek_or_edit() {
    let gpu = Headless::new(&Default::default()).unwrap();
    let fresh = |speed, frame| {
        let mut world = World::new(gpu.interop(), &scene(speed)).unwrap();
        world.step_to(frame).and_then(|()| world.particles(None)).unwrap()
    };
    let session = &mut Session::new(gpu.interop(), scene(1), &Options::default()).unwrap();
    let playhead = &mut Playhead::new(session);
    playhead.follow(session);
    assert_eq!(playhead.length, 3.0);
    for frame in [50, 20, 70] {
        playhead.go_to(frame);
        assert!(settle(playhead, session, None) == fresh(1, frame));
    }
    session.edit(scene(2));
    assert!(settle(playhead, session, None) == fresh(2, 70));

    // A change of looks keeps the run and its snapshots.
    let run = session.run;
    session.set_preview(Preview { muted: ["system0".into()].into(), ..Preview::default() });
    playhead.go_to(30);
    assert!(settle(playhead, session, None) == fresh(2, 30) && session.run == run);

    // While it plays, the running particles take an edit, and a pause makes up for that.
    session.edit(scene(3));
    let live = settle(playhead, session, Some(0.05));
    let frame = playhead.frame();
    assert!(frame > 30 && live != fresh(3, frame));
    assert!(settle(playhead, session, None) == fresh(3, frame));

    playhead.range = [0.25, 0.5];
    assert!(settle(playhead, session, Some(0.05)) == fresh(3, 15));
    playhead.is_looping = false;
    while playhead.advance(session, Some(0.05)).unwrap() {}
    assert_eq!(session.world.frame(), 30);
}

#[test]
fn the_timeline_fits_bursts_that_end() {
    let length = |burst: &str| {
        let emit = format!("emit = {{ lifetime = 1, bursts = [{{ count = 1, {burst} }}] }}");
        fitting_length(&Scene::parse(&format!("version = 1\n[[system]]\n{emit}")).unwrap())
    };
    assert_eq!(length("time = 0.5"), 2.0);
    assert_eq!(length("time = 0.5, every = 1, times = 3"), 4.0);
    assert_eq!(length("every = 1"), USUAL_LENGTH);
}
