use oriel_vt::{FileScanner, Medium, Printout};

use super::*;
use crate::{fed, screen};

#[test]
fn a_request_for_a_file_is_replaced_wherever_the_output_is_cut() {
    let data = [RED, BLUE].concat().repeat(1000);
    let request = command("a=T,t=s,i=1,s=2000,v=1,O=3", b"/name").replace("25h", "2\r\n5h");
    let output = format!("a\x1b[m{}{request}b\x1b", red("a=q", 1, 1));
    for cuts in (0..=output.len()).flat_map(|at| [[at, at], [at, output.len().min(at + 1)]]) {
        let mut scanner = FileScanner::default();
        let mut resolved = String::new();
        for piece in [&output[..cuts[0]], &output[cuts[0]..cuts[1]], &output[cuts[1]..]] {
            let mut copied = 0;
            for request in scanner.scan(piece) {
                assert_eq!(
                    (request.medium, &request.name[..]),
                    (Medium::SharedMemory, &b"/name"[..])
                );
                assert_eq!((request.offset, request.max_bytes), (3, 8000));
                resolved.push_str(&piece[..request.range.start]);
                assert!(!request.push_with_data(b"no image"[..].into(), &mut resolved));
                assert!(request.push_with_data(data.clone().into(), &mut resolved));
                copied = request.range.end;
            }
            resolved.push_str(&piece[copied..]);
        }
        let mut terminal = fed(300, 1, "");
        assert_eq!(ask(&mut terminal, &resolved), "i=1;OK", "{cuts:?}");
        assert_eq!(pixels(&mut terminal).concat(), data);
        assert_eq!(screen(&mut terminal).replace(' ', ""), "ab");
        let mut printout = Printout::new(terminal.size(), 0);
        let mut printed = String::new();
        printout.feed(&resolved, &mut |_, line| printed.push_str(line));
        printout.finish(&mut |_, line| printed.push_str(line));
        assert_eq!(printed, "ab", "{cuts:?}");
    }
}
