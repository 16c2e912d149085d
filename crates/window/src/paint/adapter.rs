//! Which of a machine's GPUs draws.
//!
//! A terminal is no reason to wake a laptop's second GPU. But on a desktop the integrated one may have no
//! monitor, and on Linux its frames can then fail to reach the display, with no error. So the kernel is
//! asked which card has one.

use std::fs;
use std::path::Path;

use wgpu::DeviceType;

/// What a card has to do with the display, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Duty {
    /// It has a monitor, and the machine started on it, so the desktop draws with it.
    Primary,
    Connected,
    Unknown,
    /// None of its outputs has a monitor.
    Idle,
}

/// A graphics card on the PCI bus.
#[derive(Debug)]
struct Card {
    vendor: u32,
    device: u32,
    duty: Duty,
}

/// The best adapter that can draw to `surface`. `WGPU_POWER_PREF` overrides the choice.
pub(super) fn choose(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface<'_>>,
) -> Option<wgpu::Adapter> {
    if let Some(power_preference) = wgpu::PowerPreference::from_env() {
        let options = wgpu::RequestAdapterOptions {
            power_preference,
            compatible_surface: surface,
            ..Default::default()
        };
        return pollster::block_on(instance.request_adapter(&options)).ok();
    }
    let cards = read_cards(Path::new("/sys/class/drm"));
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    adapters.into_iter().min_by_key(|adapter| {
        let wgpu::AdapterInfo { vendor, device, device_type, .. } = adapter.get_info();
        rank(&cards, vendor, device, device_type)
    })
}

/// The lowest is the best.
fn rank(cards: &[Card], vendor: u32, device: u32, kind: DeviceType) -> impl Ord + use<> {
    let alike = cards.iter().filter(|card| (card.vendor, card.device) == (vendor, device));
    let duty = alike.map(|card| card.duty).min().unwrap_or(Duty::Unknown);
    let power = match kind {
        DeviceType::IntegratedGpu => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::Other | DeviceType::VirtualGpu | DeviceType::Cpu => 2,
    };
    (kind == DeviceType::Cpu, duty, power)
}

/// The cards in Linux's `drm` class. Each has a folder for each of its outputs.
fn read_cards(class: &Path) -> Vec<Card> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let card = |folder: &Path| {
        let read = |file: &str| fs::read_to_string(folder.join("device").join(file)).ok();
        let number = |file| u32::from_str_radix(read(file)?.trim().strip_prefix("0x")?, 16).ok();
        let status = |output: fs::DirEntry| fs::read_to_string(output.path().join("status")).ok();
        let outputs: Vec<_> = entries(folder).filter_map(status).collect();
        let has_monitor = outputs.iter().any(|status| status.trim() == "connected");
        let duty = match (has_monitor, read("boot_vga").as_deref().map(str::trim)) {
            (true, Some("1")) => Duty::Primary,
            (true, _) => Duty::Connected,
            // NVIDIA's own driver may list no outputs at all.
            (false, _) if outputs.is_empty() => Duty::Unknown,
            (false, _) => Duty::Idle,
        };
        Some(Card { vendor: number("vendor")?, device: number("device")?, duty })
    };
    let is_card = |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b"card");
    entries(class).filter(is_card).filter_map(|entry| card(&entry.path())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};

    /// Which kind draws, if the integrated and the discrete card have outputs in these states.
    fn chosen(integrated: &[&str], discrete: &[&str], boots_on: u32) -> DeviceType {
        let class = tempfile::tempdir().unwrap();
        let write = |path: String, text: &str| {
            let path = class.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        };
        for (number, outputs) in [(0, integrated), (1, discrete)] {
            for node in [format!("card{number}"), format!("renderD{}", 128 + number)] {
                write(format!("{node}/device/vendor"), "0x1002");
                write(format!("{node}/device/device"), &format!("0x16a{number}"));
                write(
                    format!("{node}/device/boot_vga"),
                    if number == boots_on { "1" } else { "0" },
                );
            }
            for (index, status) in outputs.iter().enumerate() {
                write(format!("card{number}/card{number}-DP-{index}/status"), status);
            }
        }
        let cards = read_cards(class.path());
        let adapters = [(0, Cpu), (0x16a1, DiscreteGpu), (0x16a0, IntegratedGpu)];
        let best = adapters.into_iter().min_by_key(|&(id, kind)| rank(&cards, 0x1002, id, kind));
        best.map(|(_, kind)| kind).unwrap()
    }

    #[test]
    fn the_card_with_the_monitor_draws_and_else_the_one_that_needs_less_power() {
        let [on, off] = ["connected", "disconnected"];
        assert_eq!(chosen(&[off, off], &[off, on], 0), DiscreteGpu);
        assert_eq!(chosen(&[off], &[], 1), DiscreteGpu);
        assert_eq!(chosen(&[on], &[on], 1), DiscreteGpu);
        assert_eq!(chosen(&[on], &[on], 0), IntegratedGpu);
        assert_eq!(chosen(&[on], &[], 0), IntegratedGpu);
        assert_eq!(chosen(&[], &[], 1), IntegratedGpu);
        assert_eq!(chosen(&[off], &[off], 1), IntegratedGpu);
    }
}
