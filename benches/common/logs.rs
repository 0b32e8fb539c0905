//! Generated logs.

use std::fmt::Write;

use spoor_model::rng::Rng;

/// 2024-03-09, in seconds since 1970.
const START: usize = 1_710_000_000;

/// The same events in the input formats of Spoor and of MonPoly.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) csv: String,
    pub(crate) options: &'static str,
    pub(crate) events: String,
    pub(crate) signature: String,
}

fn date(seconds: usize) -> jiff::Timestamp {
    jiff::Timestamp::from_second((START + seconds) as i64).expect("it is in 2024")
}

/// Cases of 20 events, of which 2,000 are open at once, with 12 activities and 50 resources.
pub(crate) fn cases(events: usize) -> Log {
    let (mut rng, mut log) = (Rng::new(1), Log::default());
    let activities = ["A", "B", "C", "D", "E", "I", "J", "K", "L", "M", "P", "Q"];
    log.signature = activities.map(|name| format!("{name}(string,string)\n")).concat();
    log.csv += "case,activity,time,resource\n";
    let (mut open, mut next): (Vec<_>, _) = ((0..2_000).map(|case| (case, 20)).collect(), 2_000);
    for event in 0..events {
        let (slot, time) = (rng.below(open.len()), event / 10);
        let (case, activity, resource) = (open[slot].0, rng.pick(&activities), rng.below(50));
        _ = writeln!(log.csv, "c{case},{activity},{},r{resource}", date(time));
        _ = writeln!(log.events, "@{time} {activity}(c{case},r{resource})");
        open[slot].1 -= 1;
        if open[slot].1 == 0 {
            open.swap_remove(slot);
            open.extend((20 * next < events).then_some((next, 20)));
            next += 1;
        }
    }
    log
}

/// One trace in which files are opened, read and closed. There is a file name for every ten steps,
/// and up to 10,000 files are open at once. The last step closes a file that was never opened.
pub(crate) fn files(events: usize) -> Log {
    let (mut rng, mut log, mut open) = (Rng::new(2), Log::default(), Vec::new());
    log.signature = "open(string)\nread(string)\nclose(string)\n".into();
    log.csv += "case,activity,time,f,bytes\n";
    let (mut is_open, time) = (vec![false; events / 10], |event: usize| event / 100);
    for event in 0..events {
        let (new, old) = (rng.below(is_open.len()), rng.below(open.len().max(1)));
        let (activity, file) = match rng.below(3) {
            _ if event + 1 == events => ("close", is_open.len()),
            choice if open.is_empty() || choice == 0 && !is_open[new] && open.len() < 10_000 => {
                open.push(new);
                ("open", new)
            }
            1 if open.len() > 5_000 => ("close", open.swap_remove(old)),
            _ => ("read", open[old]),
        };
        is_open.get_mut(file).into_iter().for_each(|it| *it = activity != "close");
        _ = writeln!(log.csv, "run,{activity},{},f{file},{}", date(time(event)), rng.below(4_097));
        _ = writeln!(log.events, "@{} {activity}(f{file})", time(event));
    }
    log
}

/// One trace with one step per second. Each `p` but the last is answered by `s` after 3 to 10
/// seconds.
pub(crate) fn signals(events: usize) -> Log {
    let (mut rng, mut log, mut due) = (Rng::new(3), Log::default(), None);
    (log.signature, log.options) = ("p()\ns()\n".into(), ", activity: none");
    log.csv += "case,time,p,s\n";
    for time in 0..events {
        let (p, s) = (due.is_none(), due == Some(time) && time + 30 < events);
        due = if p { Some(time + 3 + rng.below(8)) } else { due.filter(|_| !s) };
        _ = writeln!(log.csv, "run,{},{p},{s}", date(time));
        _ = writeln!(
            log.events,
            "@{time} {}{}",
            if p { "p()" } else { "" },
            if s { "s()" } else { "" }
        );
    }
    log
}
