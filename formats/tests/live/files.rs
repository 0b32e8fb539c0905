//! Rotation, truncation and several files, each with restarts.

use spoor_model::rng::Rng;
use spoor_model::{Time, limits};

use super::{Follower, HEADER, gzip};

fn rows(events: &str) -> String {
    events.split_whitespace().map(|event| format!("1,{event}\n")).collect()
}

fn table(events: &str) -> String {
    format!("{HEADER}{}", rows(events))
}

#[test]
fn a_renamed_file_is_read_to_its_end_and_a_little_longer() {
    let mut follower = Follower::new("live.csv", &[]);
    follower.write(table("a"));
    follower.append("live.csv", rows("b"));
    follower.rename("live.csv", "live.1");
    follower.append("live.csv", "activity,size,case\nc,7,1\n");
    follower.expect("a b c");
    follower.append("live.1", rows("d"));
    follower.expect("a b c d");
    follower.rename("live.csv", "live.2");
    follower.append("live.csv", "e,8,1\n");
    follower.expect("a b c d e");
    assert_eq!((&follower.seen.streams, &follower.seen.ended), (&vec![0; 5], &vec![]));
    assert!(follower.seen.was_told("rotated"));
}

#[test]
fn a_truncated_file_is_read_again_even_if_it_has_grown() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.write(table("a") + "1,hal");
    std::fs::write(follower.at("a.csv"), table("b c d e")).unwrap();
    follower.expect("a b c d e");
    assert!(follower.seen.was_told("truncated") && follower.seen.bad() == [3]);
    std::fs::write(follower.at("a.csv"), "").unwrap();
    follower.write("");
    follower.append("a.csv", "\0".repeat(40) + &rows("f"));
    follower.expect("a b c d e f");
}

/// Rotates logs in each of logrotate's ways, at random moments, with the follower running or not.
#[test]
fn no_row_is_lost_or_repeated_in_any_rotation() {
    let rounds = std::env::var("SPOOR_LIVE_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    for seed in 0..15 * rounds {
        let mut rng = Rng::new(seed);
        let mut follower = Follower::new(rng.pick(&["app.log", "app.log*", ""]), &[]);
        let (copies, packed_from, is_dated) =
            (rng.chance(0.4), rng.pick(&[1, 2, 99]), rng.chance(0.3));
        let (mut events, mut parts) = (Vec::new(), 0);
        let mut write = |follower: &Follower, header: &str| {
            events.push(format!("e{}", events.len()));
            follower.append("app.log", format!("{header}{}", rows(events.last().unwrap())));
        };
        write(&follower, HEADER);
        follower.try_catch_up().unwrap();
        for _ in 0..25 {
            match rng.below(8) {
                0 => follower.stop(),
                1 | 2 => follower.try_catch_up().unwrap(),
                3 => _ = follower.poll().unwrap(),
                4 => {
                    parts += 1;
                    let name = |age: usize| match is_dated {
                        true => format!("app.log-202401{:02}", parts + 1 - age),
                        false => format!("app.log.{age}"),
                    };
                    for age in (1..parts).rev().filter(|_| !is_dated) {
                        let ending = if age >= packed_from { ".gz" } else { "" };
                        follower.rename(&(name(age) + ending), &(name(age + 1) + ending));
                    }
                    if copies {
                        std::fs::copy(follower.at("app.log"), follower.at(&name(1))).unwrap();
                        std::fs::write(follower.at("app.log"), "").unwrap();
                    } else {
                        follower.rename("app.log", &name(1));
                    }
                    write(&follower, HEADER);
                    if parts >= packed_from {
                        follower.compress(&name(packed_from));
                    }
                }
                _ => write(&follower, ""),
            }
        }
        println!("seed {seed}");
        follower.expect(&events.join(" "));
        assert_eq!(follower.finish().unwrap().events(), "");
        assert!(follower.seen.bad_lines.is_empty() && !follower.seen.was_told("lost"));
        assert!(follower.seen.streams.iter().all(|&stream| stream == 0));
    }
}

#[test]
fn a_file_that_is_gone_after_a_restart_is_told_of() {
    let mut follower = Follower::new("a.csv", &[]);
    follower.write(table("a"));
    follower.stop();
    follower.rename("a.csv", "elsewhere");
    follower.append("a.csv", table("b"));
    std::fs::remove_file(follower.at("elsewhere")).unwrap();
    follower.expect("a b");
    assert!(follower.seen.was_told("lost"));
}

#[test]
fn existing_rotations_are_one_stream_oldest_first() {
    let mut follower = Follower::new("app.log*", &[]);
    follower.append("app.log", table("d"));
    follower.append("app.log.1", table("c").trim_end());
    follower.append("app.log.1.gz", gzip(table("c").trim_end().as_bytes()));
    follower.append("app.log.2.zst", zstd::encode_all(table("b").as_bytes(), 1).unwrap());
    follower.append("app.log.10.gz", gzip(table("a").as_bytes()));
    let seen = follower.finish().unwrap();
    assert_eq!((seen.events(), seen.ended), ("a b c d".into(), vec![0]));
}

#[test]
fn a_compressed_file_is_read_while_it_is_written() {
    let (mut follower, packed) = (Follower::new("a.csv.gz", &[]), gzip(table("a b").as_bytes()));
    follower.write(&packed[..20]);
    assert!(Follower { tail: None, ..follower }.finish().is_err());
    let mut follower = Follower::new("a.csv.gz", &[]);
    packed.chunks(5).for_each(|part| _ = follower.write(part));
    follower.append("a.csv.gz", gzip(rows("c").as_bytes()));
    follower.expect("a b c");
}

#[test]
fn files_and_folders_are_waited_for() {
    for name in ["logs/a.csv", "logs", "logs/*.csv"] {
        let mut follower = Follower::new(name, &[]);
        assert!(follower.finish().is_err());
        follower.wait_for(|seen| seen.was_told("waiting"));
        follower.append("logs/a.csv", table("a"));
        follower.expect("a");
    }
}

#[test]
fn files_without_cases_are_traces_that_end_when_they_are_deleted() {
    let mut follower = Follower::new("*.csv", &[]);
    follower.append("one.csv", "activity\na\n");
    follower.expect("a");
    follower.append("two.csv", "activity\na\n");
    follower.expect("a a");
    assert_eq!((&*follower.seen.steps[1].case, &*follower.seen.streams), ("two", &[0, 1][..]));
    follower.stop();
    std::fs::remove_file(follower.at("one.csv")).unwrap();
    follower.wait_for(|seen| seen.ended == [0]);
    follower.append("two.csv", "b\n");
    follower.expect("a a b");
    assert_eq!(follower.seen.streams, [0, 1, 1]);
}

#[test]
fn a_case_in_two_files_is_a_question() {
    for (settings, streams) in
        [(&["files=join"][..], Some([0, 0])), (&["files=apart"], Some([0, 1])), (&[], None)]
    {
        let mut follower = Follower::new("", settings);
        follower.append("a.csv", table("a"));
        follower.append("b.csv", table("b"));
        match (follower.finish(), streams) {
            (Ok(seen), Some(streams)) => {
                assert_eq!(
                    (seen.streams, seen.ended.len()),
                    (streams.into(), 1 + streams[1] as usize)
                )
            }
            (outcome, _) => assert!(outcome.err().unwrap().hint.unwrap().contains("`files`")),
        }
    }
}

#[test]
fn joined_files_are_read_side_by_side() {
    let mut follower = Follower::new("", &["files=join"]);
    for (name, step) in [("a.csv", 1), ("b.csv", 3)] {
        let row = |row| format!("1,a,{},{}\n", 1_700_000_000 + step * row, "x".repeat(200));
        follower.append(
            name,
            format!("case,activity,time,note\n{}", (0..6_000).map(row).collect::<String>()),
        );
    }
    let seen = follower.finish().unwrap();
    assert_eq!(seen.steps.len(), 12_000);
    assert_eq!((seen.horizons[0], seen.horizons[11_999]), (Some(Time::NONE), None));
    // No row is earlier than a time that an earlier horizon declared safe to pass.
    let mut safe = Time::NONE;
    for (step, horizon) in seen.steps.iter().zip(seen.horizons) {
        let time = Time::from(step.time);
        assert!(time >= safe);
        safe = safe.max(horizon.map_or(time, |horizon| horizon.min(time)));
    }
}

#[test]
fn more_files_are_followed_than_are_held_open() {
    let (mut follower, count) =
        (Follower::new("", &["files=apart"]), 2 * limits::FOLLOWED_OPEN_FILES);
    for (round, text) in (1..).zip([table("a") + "1,", "b\n".into()]) {
        (0..count).for_each(|file| follower.append(&format!("{file}.csv"), &text));
        follower.wait_for(|seen| seen.steps.len() == round * count);
    }
    assert!(follower.seen.steps[count..].iter().all(|step| (&*step.event, step.line) == ("b", 3)));
    if let Ok(handles) = std::fs::read_dir("/proc/self/fd") {
        let paths = handles.filter_map(|handle| handle.ok()?.path().read_link().ok());
        let open = paths.filter(|path| path.starts_with(follower.folder.path())).count();
        assert!(open <= limits::FOLLOWED_OPEN_FILES, "{open}");
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_is_a_pipe() {
    let mut follower = Follower::new("events", &[]);
    assert!(
        std::process::Command::new("mkfifo").arg(follower.at("events")).status().unwrap().success()
    );
    follower.try_catch_up().unwrap();
    follower.append("events", table("a"));
    follower.wait_for(|seen| seen.ended == [0]);
    assert_eq!(follower.seen.events(), "a");
}

#[test]
fn a_deleted_file_gives_its_last_line_before_its_stream_ends() {
    let mut follower = Follower::new("*.csv", &[]);
    follower.append("a.csv", table("a") + "1,b");
    follower.expect("a");
    std::fs::remove_file(follower.at("a.csv")).unwrap();
    follower.wait_for(|seen| seen.ended == [0]);
    assert_eq!(follower.seen.events(), "a b");
}
