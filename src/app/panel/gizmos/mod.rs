//! Shows the scene's parts in the view, and moves, turns and sizes the one that is selected.

mod guides;
mod parts;
mod projection;
#[cfg(test)]
mod tests;

use egui::{Align2, Color32, CursorIcon, FontId, Pos2, Rect, Response, Shape, Stroke, vec2};
use glam::{EulerRot, Mat3, Vec3};
pub(super) use guides::{paint_figure, paint_grid, paint_overdraw_legend};
use parts::Part;
pub(super) use parts::parts;
pub(super) use projection::Projection;
use projection::circle;
use serde_json::json;

use super::action::Action;
use super::document::Edit;
use super::fields::rounded;
use super::theme::{BRIGHT, WELL};
use crate::scene::rotation_matrix;

const AXIS_COLORS: [Color32; 3] = [
    Color32::from_rgb(255, 92, 92),
    Color32::from_rgb(120, 224, 90),
    Color32::from_rgb(90, 150, 255),
];
/// In points: the length of an arrow, and how near the pointer has to come to a handle.
const ARM: f32 = 56.0;
const GRIP: f32 = 7.0;
const SNAP_DEGREES: f32 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Move,
    Turn,
    Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Handle {
    /// A part's mark, which selects it and moves it across the view.
    Mark,
    /// These two are about one of the world's axes.
    Arrow(usize),
    Ring(usize),
    /// One of the part's lengths.
    Length(usize),
}

struct Drag {
    /// As it was at the start.
    part: Part,
    handle: Handle,
    start: Pos2,
    /// Until then it is only a click.
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct Gizmos {
    pub mode: Mode,
    drag: Option<Drag>,
    /// What is selected if the press turns out to be a click.
    next: Option<String>,
}

impl Gizmos {
    pub fn is_dragging(&self) -> bool {
        self.drag.as_ref().is_some_and(|drag| drag.has_moved)
    }

    /// Returns whether the pointer is on a handle.
    pub fn show(
        &mut self,
        ground: &Response,
        projection: &Projection,
        parts: &[Part],
        selection: &str,
        actions: &mut Vec<Action>,
    ) -> bool {
        let selected = parts.iter().find(|part| part.key == selection);
        let mut handles = Vec::new();
        for part in selected.into_iter().chain(parts.iter().filter(|part| part.key != selection)) {
            handles
                .extend(projection.place(part.origin).map(|at| (part, Handle::Mark, vec![at, at])));
        }
        if let Some(part) = selected {
            handles.extend(
                self.handles(part, projection)
                    .into_iter()
                    .map(|(handle, line)| (part, handle, line)),
            );
        }
        let pointer = ground.hover_pos().filter(|_| !ground.dragged() || ground.drag_started());
        let near = pointer.and_then(|pointer| nearest(&handles, pointer, selection));
        if ground.drag_started_by(egui::PointerButton::Primary)
            && let (Some((part, handle)), Some(start)) = (near, pointer)
        {
            actions.extend((part.key != selection).then(|| Action::Select(part.key.clone())));
            self.next = (part.key == selection && handle == Handle::Mark)
                .then(|| next_under(start, parts, part, projection))
                .flatten();
            self.drag = Some(Drag { part: part.clone(), handle, start, has_moved: false });
        }
        if self.drag.take_if(|_| !ground.dragged()).is_some_and(|drag| !drag.has_moved) {
            actions.extend(self.next.take().map(Action::Select));
        }
        if let (Some(drag), Some(pointer)) = (&mut self.drag, ground.interact_pointer_pos()) {
            drag.has_moved |= pointer.distance(drag.start) > 3.0;
            if drag.has_moved && ground.drag_delta() != egui::Vec2::ZERO {
                let snaps = ground.ctx.input(|input| input.modifiers.command);
                actions.extend(drag.edits(projection, pointer, snaps).map(Action::Edit));
            }
        }

        let dragged = self.drag.as_ref().map(|drag| (drag.part.key.as_str(), drag.handle));
        let lit = dragged.or(near.map(|(part, handle)| (part.key.as_str(), handle)));
        for part in parts {
            let color = part.color.gamma_multiply(if part.key == selection { 0.9 } else { 0.4 });
            part.lines.iter().for_each(|line| projection.line(line, (1.0, color)));
        }
        let is_lit = |part: &Part, handle: Handle| lit == Some((&part.key, handle));
        for (part, handle, line) in &handles {
            let is_floating = part.places.is_empty();
            if *handle == Handle::Mark && (is_lit(part, *handle) || is_floating) {
                paint_label(projection, part, line[0]);
            }
        }
        for (part, handle, line) in handles.iter().rev() {
            paint_handle(projection, part, *handle, line, is_lit(part, *handle));
        }
        if lit.is_some() {
            ground.ctx.set_cursor_icon(if dragged.is_some() {
                CursorIcon::Grabbing
            } else {
                CursorIcon::Grab
            });
        }
        lit.is_some()
    }

    /// Those of the mode, as lines on the screen. A part that lacks them gets those that it has.
    fn handles(&self, part: &Part, projection: &Projection) -> Vec<(Handle, Vec<Pos2>)> {
        let has = |mode: &Mode| match mode {
            Mode::Move => !part.places.is_empty(),
            Mode::Turn => part.rotation.is_some() || !part.directions.is_empty(),
            Mode::Size => !part.lengths.is_empty(),
        };
        let (origin, arm) = (part.origin, ARM * projection.unit_at(part.origin));
        let lines: Vec<(Handle, Vec<Vec3>)> =
            match [self.mode, Mode::Move, Mode::Turn].into_iter().find(has) {
                None => Vec::new(),
                Some(Mode::Move) => {
                    // An axis that points at the camera cannot be dragged along.
                    let axes = (0..3).filter(|&axis| projection.axes[2][axis].abs() < 0.98);
                    let arrow = |axis: Vec3| vec![origin + axis * 0.2 * arm, origin + axis * arm];
                    axes.map(|axis| (Handle::Arrow(axis), arrow(Vec3::AXES[axis]))).collect()
                }
                Some(Mode::Turn) => (0..3)
                    .map(|axis| (Handle::Ring(axis), circle(origin, Vec3::AXES[axis], 0.8 * arm)))
                    .collect(),
                Some(Mode::Size) => {
                    let knob = |(index, length): (usize, &parts::Length)| {
                        // It keeps clear of the mark, however small the length.
                        let least = 0.3 * arm / length.reach.length();
                        let end = origin + length.reach * length.numbers[length.index].max(least);
                        (Handle::Length(index), vec![end, end])
                    };
                    part.lengths.iter().enumerate().map(knob).collect()
                }
            };
        let on_screen = |line: Vec<Vec3>| {
            line.into_iter().map(|it| projection.place(it)).collect::<Option<_>>()
        };
        lines.into_iter().filter_map(|(handle, line)| Some((handle, on_screen(line)?))).collect()
    }
}

impl Drag {
    /// What the part's keys become with the pointer at `to`.
    fn edits(&self, projection: &Projection, to: Pos2, snaps: bool) -> Option<Vec<Edit>> {
        let (part, back) = (&self.part, projection.axes[2]);
        let origin = part.origin;
        let across = |normal: Vec3| {
            Some(
                projection.on_plane(to, origin, normal)?
                    - projection.on_plane(self.start, origin, normal)?,
            )
        };
        // In the plane through the axis that most faces the camera.
        let along = |axis: Vec3| Some(across(back.reject_from(axis).try_normalize()?)?.dot(axis));
        // Numbers get no more digits than the pointer can tell apart.
        let step = 10f64.powf(
            f64::from(projection.unit_at(origin)).log10().floor() + if snaps { 2.0 } else { 0.0 },
        );
        let changed = |old: f32, by: f32| match by == 0.0 {
            true => rounded(old.into(), 7),
            false => rounded((f64::from(old + by) / step).round() * step, 7) + 0.0,
        };
        let moved = |by: Vec3| {
            let by = part.frame.transpose() * by;
            let place = |(key, old): &(String, Vec3)| {
                Edit::new(key, json!([0, 1, 2].map(|it| changed(old[it], by[it]))))
            };
            Some(Vec::from_iter(part.places.iter().map(place))).filter(|edits| !edits.is_empty())
        };
        match self.handle {
            Handle::Mark => moved(across(back)?),
            Handle::Arrow(axis) => moved(Vec3::AXES[axis] * along(Vec3::AXES[axis])?),
            Handle::Ring(axis) => {
                let degrees = self.angle(projection, to, Vec3::AXES[axis])?.to_degrees();
                let step = if snaps { SNAP_DEGREES } else { 1.0 };
                Some(turned(
                    part,
                    Mat3::from_axis_angle(
                        Vec3::AXES[axis],
                        ((degrees / step).round() * step).to_radians(),
                    ),
                ))
            }
            Handle::Length(index) => {
                let length = &part.lengths[index];
                let (axis, reach) = length.reach.normalize_and_length();
                let mut numbers =
                    Vec::from_iter(length.numbers.iter().map(|&old| changed(old, 0.0)));
                numbers[length.index] =
                    changed(length.numbers[length.index], along(axis)? / reach).max(step);
                Some(vec![Edit::new(
                    &length.key,
                    if numbers.len() == 1 { json!(numbers[0]) } else { json!(numbers) },
                )])
            }
        }
    }

    /// The radians about `axis` from where the drag began.
    fn angle(&self, projection: &Projection, to: Pos2, axis: Vec3) -> Option<f32> {
        let (origin, back) = (self.part.origin, projection.axes[2]);
        // A ring that is seen from its edge is pushed along, as a wheel is.
        if axis.dot(back).abs() < 0.25 {
            let [right, up, _] = projection.axes;
            let pushed = right * (to.x - self.start.x) - up * (to.y - self.start.y);
            return Some(pushed.dot(axis.cross(back).normalize()) / ARM);
        }
        let spoke = |place| Some(projection.on_plane(place, origin, axis)? - origin);
        let (from, to) = (spoke(self.start)?, spoke(to)?);
        Some(from.cross(to).dot(axis).atan2(from.dot(to)))
    }
}

fn turned(part: &Part, turn: Mat3) -> Vec<Edit> {
    let written = |vector: Vec3, step: f32| {
        json!(vector.to_array().map(|it| rounded(((it / step).round() * step).into(), 4) + 0.0))
    };
    let direction = |(key, old): &(String, Vec3)| {
        let step = 10f32.powf(old.length().max(1e-9).log10().floor() - 3.0);
        Edit::new(key, written(turn * *old, step))
    };
    let rotation = part.rotation.iter().map(|(key, old)| {
        let (z, y, x) = (turn * rotation_matrix((*old).into())).to_euler(EulerRot::ZYX);
        Edit::new(key, written(Vec3::new(x, y, z).map(f32::to_degrees), 0.1))
    });
    part.directions.iter().map(direction).chain(rotation).collect()
}

/// The handle within reach of the `pointer`. A mark or a knob goes before a line, and what is
/// selected, and then the rest of its system, before others in the same place.
fn nearest<'a>(
    handles: &[(&'a Part, Handle, Vec<Pos2>)],
    pointer: Pos2,
    selection: &str,
) -> Option<(&'a Part, Handle)> {
    let is_of_same_owner = |key: &str| key.split('.').take(2).eq(selection.split('.').take(2));
    let ranked = handles.iter().filter_map(|(part, handle, line)| {
        let penalty = match handle {
            Handle::Arrow(_) | Handle::Ring(_) => GRIP,
            Handle::Mark | Handle::Length(_) if part.key == selection => 0.0,
            Handle::Mark | Handle::Length(_) if is_of_same_owner(&part.key) => 2.0,
            Handle::Mark | Handle::Length(_) => 4.0,
        };
        let distance = distance(pointer, line);
        (distance <= GRIP).then_some((distance + penalty, *part, *handle))
    });
    ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, part, handle)| (part, handle))
}

/// The key of the part after `selected`, of those whose marks are under the `pointer`.
fn next_under(
    pointer: Pos2,
    parts: &[Part],
    selected: &Part,
    projection: &Projection,
) -> Option<String> {
    let (before, after) = parts.split_at(parts.iter().position(|it| it.key == selected.key)?);
    let is_under =
        |part: &&Part| projection.place(part.origin).is_some_and(|at| at.distance(pointer) <= GRIP);
    after[1..].iter().chain(before).find(is_under).map(|part| part.key.clone())
}

/// On a dark ground, so that it can be read over anything.
fn paint_label(projection: &Projection, part: &Part, mark: Pos2) {
    let painter = &projection.painter;
    let text = painter.layout_no_wrap(part.label.clone(), FontId::proportional(11.0), part.color);
    let rect = Align2::CENTER_BOTTOM.anchor_size(mark - vec2(0.0, 9.0), text.size());
    painter.rect_filled(rect.expand2(vec2(3.0, 1.0)), 3, WELL.gamma_multiply(0.8));
    painter.galley(rect.min, text, part.color);
}

fn distance(point: Pos2, line: &[Pos2]) -> f32 {
    let to_segment = |&[a, b]: &[Pos2; 2]| {
        let share = (point - a).dot(b - a) / (b - a).length_sq().max(1e-6);
        point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
    };
    line.array_windows().map(to_segment).fold(f32::INFINITY, f32::min)
}

fn paint_handle(projection: &Projection, part: &Part, handle: Handle, line: &[Pos2], is_lit: bool) {
    let (painter, end) = (&projection.painter, line[line.len() - 1]);
    let (color, edge) = (|own| if is_lit { BRIGHT } else { own }, Stroke::new(1.0, WELL));
    // The edge keeps it in sight among bright particles.
    let outlined = |color: Color32| {
        painter.line(line.into(), (4.0, WELL));
        painter.line(line.into(), (2.0, color));
    };
    match handle {
        Handle::Mark => drop(painter.circle(end, 4.5, color(part.color), edge)),
        Handle::Ring(axis) => outlined(color(AXIS_COLORS[axis])),
        Handle::Arrow(axis) => {
            let (way, color) = ((end - line[0]).normalized(), color(AXIS_COLORS[axis]));
            outlined(color);
            let head = vec![
                end + way * 8.0,
                end - way * 3.0 + way.rot90() * 4.5,
                end - way * 3.0 - way.rot90() * 4.5,
            ];
            painter.add(Shape::convex_polygon(head, color, edge));
        }
        Handle::Length(index) => {
            let axis = part.lengths[index].reach.abs().max_position();
            let knob = Rect::from_center_size(end, vec2(9.0, 9.0));
            painter.rect(knob, 1, color(AXIS_COLORS[axis]), edge, egui::StrokeKind::Outside);
        }
    }
}
