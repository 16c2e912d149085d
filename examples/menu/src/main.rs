//! A menu of targets to deploy to. Its title shows a process id and a running clock, as real
//! programs do. Arguments replace the targets.

use std::io;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind};
use ratatui::style::Style;
use ratatui::widgets::{Block, List, ListState};

const TICK: Duration = Duration::from_millis(50);

fn main() -> io::Result<()> {
    let mut targets: Vec<String> = std::env::args().skip(1).collect();
    if targets.is_empty() {
        targets = ["local", "preview", "staging", "production"].map(String::from).into();
    }
    let started = Instant::now();
    let mut list = ListState::default().with_selected(Some(0));
    let mut status = String::from("Choose a target");
    ratatui::run(|terminal| {
        loop {
            let seconds = started.elapsed().as_secs_f32();
            let title = format!("pid {:7} up {seconds:6.2}s", std::process::id());
            let block = Block::bordered().title(title).title_bottom(status.as_str());
            let menu =
                List::new(targets.clone()).block(block).highlight_style(Style::new().reversed());
            terminal.draw(|frame| frame.render_stateful_widget(menu, frame.area(), &mut list))?;
            if event::poll(TICK)?
                && let Event::Key(key) = event::read()?
                && key.kind == KeyEventKind::Press
            {
                match (key.code, list.selected()) {
                    (KeyCode::Down, _) => list.select_next(),
                    (KeyCode::Up, _) => list.select_previous(),
                    (KeyCode::Enter, Some(index)) => {
                        status = format!("Deployed to {}", targets[index])
                    }
                    (KeyCode::Char('q'), _) => return Ok(()),
                    _ => {}
                }
            }
        }
    })
}
