//! Displays for tests, and the program's window on one, worked as a user works it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempDir};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, PropMode,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::engine::Picture;
use crate::program;

/// Waits until `look` finds something. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    println!("next: {what}");
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed().as_secs() < 120, "this never happened: {what}");
        sleep(Duration::from_millis(50));
    }
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Process {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            // Asked to end, a server removes its socket.
            Command::new("kill").arg(self.0.id().to_string()).status().unwrap();
            self.0.wait().unwrap();
        }
    }
}

/// An X display.
pub struct Desktop {
    name: String,
    x: RustConnection,
    /// The window manager, then the server.
    processes: Vec<Process>,
    /// Where the editor keeps its copies of unsaved work.
    state: TempDir,
}

impl Desktop {
    /// A server of its own, with no window manager.
    pub fn new() -> Self {
        Self::of_size([1024, 768])
    }

    pub fn of_size([width, height]: [u32; 2]) -> Self {
        let mut xvfb = Command::new("Xvfb");
        let words = format!("-displayfd 1 -screen 0 {width}x{height}x24 -nolisten tcp -noreset");
        xvfb.args(words.split(' '));
        let mut server = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        Self::connect(format!(":{}", number.unwrap().unwrap()), vec![server])
    }

    pub fn with_window_manager() -> Self {
        let mut desktop = Self::new();
        let mut openbox = desktop.command(Command::new("openbox"));
        // It starts in this home folder, which has none of the user's settings.
        let folder = tempfile::tempdir().unwrap();
        let ready = folder.path().join("ready");
        openbox
            .env("XDG_CONFIG_HOME", folder.path())
            .env("HOME", folder.path())
            .stdout(Stdio::null());
        openbox.args(["--sm-disable", "--startup", "touch ready"]).stderr(Stdio::null());
        desktop.processes.insert(0, Process::start(&mut openbox));
        eventually("Openbox starts", || ready.exists().then_some(()));
        desktop
    }

    /// The one that `DISPLAY` names.
    pub fn of_user() -> Self {
        Self::connect(std::env::var("DISPLAY").expect("this test needs DISPLAY"), Vec::new())
    }

    fn connect(name: String, processes: Vec<Process>) -> Self {
        let state = tempfile::tempdir().unwrap();
        Self { x: RustConnection::connect(Some(&name)).unwrap().0, name, processes, state }
    }

    /// `command`, on this display.
    pub fn command(&self, mut command: Command) -> Command {
        command.env("DISPLAY", &self.name).env_remove("WAYLAND_DISPLAY");
        command.env("XDG_STATE_HOME", self.state.path());
        command
    }

    /// The program, with no arguments yet.
    pub fn program(&self) -> Command {
        self.command(program::command())
    }

    /// Runs xdotool with these words, and returns what it prints.
    pub fn xdotool(&self, words: &str) -> String {
        let output = self.command(Command::new("xdotool")).args(words.split(' ')).output();
        String::from_utf8(output.expect("xdotool is needed").stdout).unwrap().trim().into()
    }

    /// Starts `command`, and waits for its window.
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let log = NamedTempFile::new().unwrap();
        let process = Process::start(command.stderr(log.reopen().unwrap()));
        let search = format!("search --all --onlyvisible --pid {} --name .", process.0.id());
        let mut window = Window { desktop: self, id: 0, process, log };
        window.id = eventually("a window opens", || {
            window.assert_running();
            self.xdotool(&search).parse().ok()
        });
        window
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }
}

/// The program and its window.
pub struct Window<'a> {
    desktop: &'a Desktop,
    id: u32,
    process: Process,
    log: NamedTempFile,
}

impl Window<'_> {
    /// Runs xdotool, with `%` in place of the window.
    pub fn xdotool(&self, words: &str) -> String {
        self.desktop.xdotool(&words.replace('%', &self.id.to_string()))
    }

    pub fn press(&self, key: &str) {
        self.xdotool(&format!("windowfocus --sync % key {key}"));
    }

    /// Works a paused window with xdotool, and waits until it has taken that in.
    pub fn work(&self, words: &str) {
        self.xdotool(words);
        eventually("it settles", || self.has_settled().then_some(()));
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.work(&format!("mousemove --window % {x} {y} click 1"));
    }

    /// Drags with `button`, from one pixel of the window to another.
    pub fn drag(&self, button: u8, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
        self.xdotool(&format!(
            "mousemove --window % {x} {y} mousedown {button} mousemove --window % {to_x} {to_y} mouseup {button}"
        ));
    }

    /// Plays the part of a file manager in the XDND protocol. `path` has no `%`, `#` or line break.
    pub fn drop_file(&self, path: &Path) {
        let (x, atom) = (&self.desktop.x, |name| self.desktop.atom(name));
        let (source, list) = (x.generate_id().unwrap(), atom("text/uri-list"));
        let class = WindowClass::INPUT_ONLY;
        let root = x.setup().roots[0].root;
        x.create_window(0, source, root, 0, 0, 1, 1, 0, class, 0, &Default::default()).unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), 0u32).unwrap();
        let send = |name, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, self.id, atom(name), data);
            x.send_event(false, self.id, EventMask::NO_EVENT, message).unwrap();
            x.flush().unwrap();
        };
        send("XdndEnter", [source, 5 << 24, list, 0, 0]);
        send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } =
            eventually("the window asks for the file's name", || {
                std::iter::from_fn(|| x.poll_for_event().unwrap()).find_map(|event| match event {
                    Event::SelectionRequest(request) => Some(request),
                    _ => None,
                })
            });
        let uri = format!("file://{}\r\n", path.display());
        x.change_property8(PropMode::REPLACE, requestor, property, list, uri.as_bytes()).unwrap();
        let (response_type, sequence) = (SELECTION_NOTIFY_EVENT, 0);
        let answer = SelectionNotifyEvent {
            response_type,
            sequence,
            time,
            requestor,
            selection,
            target,
            property,
        };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
    }

    pub fn title(&self) -> String {
        let (x, name) = (&self.desktop.x, self.desktop.atom("_NET_WM_NAME"));
        let reply = x.get_property(false, self.id, name, AtomEnum::ANY, 0, 256).unwrap().reply();
        String::from_utf8(reply.unwrap().value).unwrap()
    }

    /// Waits for a title that has `text`, and returns it.
    #[track_caller]
    pub fn is_titled(&self, text: &str) -> String {
        eventually(&format!("the title has {text}"), || {
            Some(self.title()).filter(|it| it.contains(text))
        })
    }

    pub fn screenshot(&self) -> Picture {
        let x = &self.desktop.x;
        // This fails if the window shrinks between the two requests.
        eventually("the window can be read", || {
            let shape = x.get_geometry(self.id).unwrap().reply().unwrap();
            let (width, height) = (shape.width, shape.height);
            let image = x.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, width, height, !0);
            let bytes = image.unwrap().reply().ok()?.data;
            let pixels = bytes.chunks(4).map(|bgr| [bgr[2], bgr[1], bgr[0], 255]).collect();
            Some(Picture { size: [width.into(), height.into()], pixels })
        })
    }

    /// Waits for a picture that is `wanted`.
    #[track_caller]
    pub fn shows(&mut self, what: &str, wanted: impl Fn(&Picture) -> bool) -> Picture {
        eventually(what, || {
            self.assert_running();
            Some(self.screenshot()).filter(&wanted)
        })
    }

    /// Whether it has settled, and no thread polls.
    /// A GPU's driver has threads for each context that wake ten times a second, and do nothing.
    pub fn is_idle(&self) -> bool {
        self.rests(24)
    }

    /// Whether half a second passes in which no worker works, and the main thread at most looks round.
    /// Once the loader has a context of its own, a thread of NVIDIA's may poll a hundred times a second.
    pub fn has_settled(&self) -> bool {
        self.rests(u64::MAX)
    }

    fn rests(&self, most_wakes: u64) -> bool {
        let before = self.activity();
        sleep(Duration::from_millis(500));
        let since = |(thread, now): (u32, [u64; 2])| {
            let then = before.get(&thread).unwrap_or(&[0; 2]);
            (thread, [0, 1].map(|index| now[index].abs_diff(then[index])))
        };
        let mut others: BTreeMap<_, _> = self.activity().into_iter().map(since).collect();
        others.retain(|_, activity| *activity != [0; 2]);
        let [main, main_ticks] = others.remove(&self.process.0.id()).unwrap_or_default();
        println!("the main thread woke {main} times; others' wakes and ticks: {others:?}");
        main <= 12
            && main_ticks <= 10
            && others.values().all(|&[wakes, ticks]| wakes <= most_wakes && ticks == 0)
    }

    /// Each thread's sleeps, and its CPU time in ticks. Being preempted on a busy machine does not count.
    fn activity(&self) -> BTreeMap<u32, [u64; 2]> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.0.id())).unwrap();
        let number = |text: &str| text.trim().parse::<u64>().unwrap();
        let of_thread = |thread: std::fs::DirEntry| {
            let read = |name| std::fs::read_to_string(thread.path().join(name)).ok();
            let (status, stat) = (read("status")?, read("stat")?);
            let switches =
                status.lines().filter_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
            let times = stat.rsplit(')').next()?.split_whitespace().skip(11).take(2);
            let sums = [switches.map(number).sum(), times.map(number).sum()];
            Some((thread.file_name().to_str()?.parse().ok()?, sums))
        };
        // A thread may end while it is being read.
        threads.filter_map(|thread| of_thread(thread.ok()?)).collect()
    }

    /// Does what the close button does, and requires status 0. Returns standard error.
    #[track_caller]
    pub fn close(self) -> String {
        self.close_with(0)
    }

    pub fn close_with(self, status: i32) -> String {
        let Desktop { x, .. } = self.desktop;
        let [protocols, delete] =
            ["WM_PROTOCOLS", "WM_DELETE_WINDOW"].map(|name| self.desktop.atom(name));
        let message = ClientMessageEvent::new(32, self.id, protocols, [delete, 0, 0, 0, 0]);
        x.send_event(false, self.id, EventMask::NO_EVENT, message).unwrap();
        x.flush().unwrap();
        self.ends_with(status)
    }

    /// Does what Ctrl-C does in its terminal.
    pub fn interrupt(&self) {
        program::expect(0, Command::new("kill").args(["-INT", &self.process.0.id().to_string()]));
    }

    /// Ends the program as `kill -9` does.
    pub fn kill(mut self) {
        self.process.0.kill().unwrap();
        self.process.0.wait().unwrap();
    }

    /// Waits for the program to end with `status`. Returns standard error.
    #[track_caller]
    pub fn ends_with(mut self, status: i32) -> String {
        let ended = eventually("the program ends", || self.process.0.try_wait().unwrap());
        assert_eq!(ended.code(), Some(status), "{ended}\n{}", self.log());
        self.log()
    }

    #[track_caller]
    fn assert_running(&mut self) {
        assert_eq!(self.process.0.try_wait().unwrap(), None, "{}", self.log());
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }
}
