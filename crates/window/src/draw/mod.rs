//! Turns the tree of nodes into a scene. Each frame is described from scratch, and the painter works
//! out what has changed.

mod cells;

use std::sync::Arc;

use oriel_render::{Backdrop, Image, Rect, Scene};

use crate::geometry::PaneArea;
use crate::tree::{Node, Part, Role, Shape};
use crate::ui::Ui;

/// Describes the whole window, as of the last [`Ui::refresh_tree`].
pub fn window(ui: &Ui, scene: &mut Scene, image: Option<Arc<Image>>) {
    begin(ui, scene, image);
    draw_node(ui, scene, &ui.tree, None);
}

/// Describes one pane's text as the window shows it, for an agent. Menus and messages are left out:
/// they can show the clipboard, and sessions that the agent may not know of.
pub fn pane_alone(ui: &Ui, scene: &mut Scene, image: Option<Arc<Image>>, area: &PaneArea) {
    begin(ui, scene, image);
    cells::draw(ui, scene, area);
}

fn begin(ui: &Ui, scene: &mut Scene, image: Option<Arc<Image>>) {
    let backdrop = Backdrop {
        color: ui.appearance.colors.palette.background,
        opacity: ui.settings.window.opacity,
        image,
        image_opacity: ui.settings.window.background_image_opacity,
    };
    scene.begin(ui.view.size.width, ui.view.size.height, backdrop);
}

fn draw_node(ui: &Ui, scene: &mut Scene, node: &Node, mut clip: Option<Rect>) {
    if node.role.clips() {
        clip = Some(clip.map_or(node.place, |outer| outer.intersect(node.place)));
    }
    scene.clip(clip);
    match node.role {
        Role::Text(style) => _ = scene.label(node.place.x, node.place.y, &node.label, style),
        Role::Terminal(session) => {
            if let Some(area) = ui.view.geometry.pane(session) {
                cells::draw(ui, scene, &area);
            }
        }
        _ => {}
    }
    for part in &node.parts {
        match part {
            Part::Shape(shape) => {
                scene.clip(clip);
                draw_shape(scene, *shape);
            }
            Part::Node(child) if child.role == Role::Sidebar && ui.view.is_sidebar_blank => {
                scene.clip(clip);
                scene.rect(child.place, ui.appearance.chrome.bar);
            }
            Part::Node(child) if child.role.is_navigation() => {
                scene.repeat_or_describe(ui.navigation_version, |scene| {
                    draw_node(ui, scene, child, clip)
                });
            }
            Part::Node(child) => draw_node(ui, scene, child, clip),
        }
    }
}

fn draw_shape(scene: &mut Scene, shape: Shape) {
    match shape {
        Shape::Rect { area, color } => scene.rect(area, color),
        Shape::Rounded { area, radius, color } => scene.rounded(area, radius, color),
        Shape::Outline { area, radius, thickness, color } => {
            scene.outline(area, radius, thickness, color);
        }
        Shape::Shadow { area, radius, blur, color } => scene.shadow(area, radius, blur, color),
    }
}
