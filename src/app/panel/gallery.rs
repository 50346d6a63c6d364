//! The built-in scenes, as cards.

use egui::{Frame, Label, Response, RichText, Sense, Ui, UiBuilder, vec2};

use super::theme::{BRIGHT, CHOSEN, RAISED};
use super::thumbnails::Thumbnails;
use crate::Scene;
use crate::app::session::Session;

/// Returns the scene that was clicked.
pub(super) fn show(
    ui: &mut Ui,
    thumbnails: &mut Thumbnails,
    session: &Session,
) -> Option<&'static str> {
    let mut clicked = None;
    for (index, scene) in Scene::built_ins().enumerate() {
        if card(ui, thumbnails, scene, place_of(session) == Some(index)).clicked() {
            clicked = Some(scene.0);
        }
    }
    ui.label(RichText::new("Or drop a scene, a PLY file or a table here.").small().weak());
    clicked
}

pub(super) fn card(
    ui: &mut Ui,
    thumbnails: &mut Thumbnails,
    (name, description): (&'static str, &str),
    is_chosen: bool,
) -> Response {
    let card = ui.scope_builder(UiBuilder::new().id_salt(name).sense(Sense::CLICK), |ui| {
        let fill = match is_chosen {
            true => CHOSEN.gamma_multiply(0.55),
            false => RAISED.gamma_multiply(if ui.response().hovered() { 1.0 } else { 0.5 }),
        };
        Frame::NONE.fill(fill).corner_radius(6).inner_margin(4).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal_top(|ui| {
                let (_, rect) = ui.allocate_space(vec2(96.0, 54.0));
                thumbnails.paint(ui, rect, name);
                ui.add_space(3.0);
                ui.vertical(|ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    ui.label(RichText::new(name).size(15.0).color(BRIGHT));
                    ui.add(Label::new(RichText::new(description).size(11.0).weak()).wrap());
                });
            });
        });
    });
    card.response
}

/// The built-in scene so many places on from the one that is open.
pub(super) fn neighbour(session: &Session, places: isize) -> &'static str {
    let names: Vec<_> = Scene::built_ins().map(|(name, _)| name).collect();
    let place = place_of(session).map_or(0, |place| place as isize + places);
    names[place.rem_euclid(names.len() as isize) as usize]
}

fn place_of(session: &Session) -> Option<usize> {
    let source = session.draft.source();
    Scene::built_ins().position(|(name, _)| source.file.is_none() && source.name == name)
}
