//! What users see: how each format is read, and what is said about files that are wrong.

use crate::{LOG_LINE, LOGINS, SAMPLES, describe, load, sample};

type Case<'a> = (&'a str, &'a str, &'a [&'a str]);

fn show(cases: &[Case<'_>]) -> String {
    let show = |&(name, text, settings): &Case<'_>| {
        format!("== {text:?} {}\n{}", settings.join(" "), describe(&load(name, text, settings)))
    };
    cases.iter().map(show).collect::<Vec<_>>().join("\n")
}

fn show_samples(samples: &[(&str, &[&str])]) -> String {
    let show = |&(name, settings): &(&str, &[&str])| {
        format!(
            "== {name} {}\n{}",
            settings.join(" "),
            describe(&load(name, sample(name), settings))
        )
    };
    samples.iter().map(show).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_format() {
    insta::assert_snapshot!(show_samples(&SAMPLES));
}

#[test]
fn options() {
    let text = show_samples(&[
        ("orders.csv", &["case=none", "time=none", "activity=activity&amount"]),
        ("orders.csv", &["activity=Activty"]),
        ("orders.xes", &["activity=By team"]),
        ("orders.xes", &["lifecycle=complete"]),
        ("orders.xes", &["lifecycle=join", "label=rush"]),
        ("orders.xes", &["case=lifecycle:transition"]),
        ("nested.json", &["label=host", "positive=linux"]),
        ("spans.json", &["spans=end", "activity=name&kind"]),
        ("spans.json", &["spans=both"]),
        ("spans.json", &["spans=all"]),
        ("jaeger.json", &["spans=all"]),
        ("objects.json", &[]),
        ("objects.csv", &["case=invoice"]),
        ("signals.csv", &["case=none"]),
        ("auth.log", &[]),
        ("auth.log", &[LOGINS]),
        ("service.log", &["activity=path", "events=spaced= "]),
        ("server.log", &[r"pattern=\] (?<ETYPE>open)", "bad_rows=skip"]),
        ("server.log", &[r"pattern=\] (?<activity>\w+)", "trace_separator=r2"]),
        ("flexfringe.dat", &["time=port", "time_format=ms"]),
        ("flie.json", &[]),
        ("gltlf.json", &["entry=2"]),
    ]);
    insta::assert_snapshot!(text);
}

#[test]
fn tables() {
    let table = |text, settings: &'static [&str]| ("log.csv", text, settings);
    let text = show(&[
        table("case,activity\n", &[]),
        table("order,user,activity\n1,2,a\n", &[]),
        table("just some text\nand more\n", &[]),
        table("case,activity\n1,a,extra\n1,\n,b\n1,c\n", &[]),
        table("case,activity\n1,a,extra\n1,\n,b\n1,c\n", &["bad_rows=skip"]),
        table("case,activity,note\n1,a\ncase,activity,note\n1,b,x,,\n", &[]),
        table("case,activity\n1,\"a\n1,b\n", &[]),
        table("case,activity\n1,\"a\n1,b\n1,\"c\"\n", &[]),
        table("case,activity\n1,case;activity;time\n", &[]),
        table("case, activity, note\n \"1\",  \"a, \"\"b\"\"\" , \", \"\"c\nd\"\n", &[]),
        table("case, activity, note\n1, \"a b\", 5\" disk\n", &[]),
        table(
            ",Activity,concept:name,case:concept:name,case:tier\n0,x,a,1,\n1,y,b,1,gold\n2,z,c,1,tin\n",
            &[],
        ),
        table("id,symb,type,attr/f:size\n7,open,0,0.5\n8,open,1,2\n", &[]),
        table(
            "_CASE_KEY,ACTIVITY_EN,EVENTTIME,_SORTING\n1,b,2024-03-01,20\n1,a,2024-03-01,3\n",
            &[],
        ),
        table("case,activity,Date,Time\n1,b,2024-03-02,08:00\n1,a,2024-03-01,09:00\n", &[]),
        table("case,activity,when\n1,b,2024-03-02\n1,a,2024-03-01\n", &[]),
        table("case,activity,opened,closed\n1,a,2024-03-01,2024-03-02\n", &[]),
        table("case,activity,time\n1,c,2024-03-03\n1,d,\n1,a,2024-03-01\n", &[]),
        table("case,activity,time\n1,a,2024-03-01 09:00\n1,b,2024-03-01T10:00Z\n", &[]),
        table("case,activity,time\n1,a,2024-02-30\n", &[]),
        table("case,activity,time\n1,a,9999-12-31\n", &[]),
        table("case,activity,time\n1,a,01/02/2024\n", &[]),
        table("case,activity,time\n1,a,13/02/2024\n1,b,02/14/2024\n", &[]),
        table("case,activity,time\n1,a,1.5\n1,b,4\n", &[]),
        table("case,activity,time\n1,a,1709280000\n1,b,1709280000000\n", &[]),
        table("case,activity,size\n1,a,\"1,250\"\n", &[]),
        table("case,activity,note\r1,a,\"two\nlines\"\r1,b\0\0,\r", &[]),
        table("case,activity\r\r\n1,a\r\r\n", &[]),
        table("case,activity\n1,Caf\u{E9}\n1,Cafe\u{301}\n1,Pay\n1,pay.\n", &[]),
        table("case,activity,result\n1,a,ok\n1,b,fail\n", &["label=result"]),
        table("case,activity,result\n1,a,flaky\n", &["label=result"]),
    ]);
    insta::assert_snapshot!(text);
}

#[test]
fn clocks() {
    let table = |text, settings: &'static [&str]| ("log.csv", text, settings);
    let spans = "case,activity,start,end\n1,a,2024-03-01 09:00,2024-03-01 12:00\n1,b,2024-03-01 10:00,2024-03-01 11:00\n";
    let text = show(&[
        table(spans, &[]),
        table(spans, &["lifecycle=join"]),
        table(spans, &["lifecycle=start"]),
        table("case,activity,Date,Uhrzeit\n1,b,20240301,100000\n1,a,20240301,90500\n", &[]),
        table("case,activity,Date,hour\n1,b,2024-03-01,1000\n1,a,2024-03-01,905\n", &[]),
        table("case,activity,Date,in,out\n1,a,2024-03-01,09:00,10:00\n", &[]),
        table(
            "case,activity,BeginUnixNano\n1,b,1709280001000000000\n1,a,1709280000000000000\n",
            &[],
        ),
        table("case,activity,timestamp\n1,a,638448768000000000\n", &[]),
        table("case,activity,time\n1,c,2024-03-02\n1,b,2024-03-01\n1,a,2024-03-01\n", &[]),
        table("case,activity,time\n1,a,01/02/2024\n1,b,02/01/2024\n", &[]),
        table("case,activity,time\n1,a,01/02/2024\n1,b,02/02/2024\n", &[]),
        table("case,activity,time\n1,a,Feb 28 09:00\n1,b,Mar 1 09:00\n", &[]),
        table("case,activity,time\n1,a,2024-03-01 09:00 CST\n1,b,2024-03-01 10:00 UTC\n", &[]),
        table("case,activity,time\n1,a,2024-10-27 02:30\n", &["zone=Europe/Paris"]),
        table("case,activity,time\n1,a,x\n1,b,y\n,c,09:00\n1,d,z\n1,e,09:00\n", &["bad_rows=skip"]),
        table("case,activity\n7.30002E+12,a\n", &[]),
        table("7,a,2024-03-01\n7,b,2024-03-02\n", &["header=false", "case=c1", "activity=c2"]),
    ]);
    insta::assert_snapshot!(text);
}

#[test]
fn other_files() {
    let event = r#"<event><string key="concept:name" value="a"/></event>"#;
    let entity = r#"<!DOCTYPE log [<!ENTITY e "x">]><log><trace><event><string key="concept:name" value="&e;"/></event></trace></log>"#;
    let external = r#"<!DOCTYPE log [<!ENTITY e SYSTEM "orders.csv">]><log><trace><string key="concept:name" value="&e;"/></trace></log>"#;
    let flat = r#"<log><classifier name="Order" scope="trace" keys="shop no"/><event><string key="concept:name" value="a"/><id key="shop" value="x"/><int key="no" value="7"/></event></log>"#;
    let spans =
        |spans: &str| format!(r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{spans}]}}]}}]}}"#);
    let backwards =
        spans(r#"{"traceId":"ab","name":"a","startTimeUnixNano":9,"endTimeUnixNano":5}"#);
    let text = show(&[
        ("log", "", &[]),
        ("log.xlsx", "PK\u{3}\u{4}", &[]),
        ("log.csv", "c\0a\0", &[]),
        ("log.xes", "<!DOCTYPE html>\n<html><body hidden></body></html>", &[]),
        ("log.xes", "<WorkflowLog/>", &[]),
        ("log.xes", entity, &[]),
        ("log.xes", external, &[]),
        ("log.xes", &format!("<log>\n<trace>{event}</trace>\n"), &[]),
        ("log.xes", &format!("<log>\n{event}</log>"), &[]),
        ("log.xes", flat, &["case=Order"]),
        ("log.xes", &format!("<log><trace>{event}</trace>\n{event}</log>"), &[]),
        ("log.xes", &format!("<log>{event}\n<trace>{event}</trace></log>"), &[]),
        ("log.xes", &format!("<log><trace>{event}\n<event/></trace></log>"), &[]),
        ("log.xes", "<log>\n<trace></log>", &[]),
        (
            "log.xes",
            &format!("<log><trace>{}</trace></log>", event.replace("<s", "\noops\n<s")),
            &["bad_rows=skip"],
        ),
        ("log.xes", "<x:log xmlns:x='u'><x:trace/></x:log>", &[]),
        (
            "log",
            "{\"case\":1,\"event\":\"a\"}\n{\"case\":1,\"ev\n7\n{\"case\":1,\"event\":\"b\"}",
            &["bad_rows=skip"],
        ),
        ("log", "[\n{\"case\":1,\"event\":\"a\"},\n{\"case\":1 \"event\":\"b\"}]", &[]),
        ("log", "{\"events\":[{\"case\":1,\"event\":\"a\"},\n{\"case\":2,\"event\":\"b\"}]}", &[]),
        ("log", "[\"a\",\"b\"]\n[]\n", &[]),
        ("log", r#"{"case": 1, "event": "a", "size": NaN, "unit": "kg"}"#, &[]),
        ("log", r#"{"case": 1, "event": "a", "n": 1, "n": 2, "x": [ "\\", " \" " ]}"#, &[]),
        ("log", r#"{"positive_traces":[{"a":[1.0,false]},{"a":[2]}]}"#, &[]),
        ("log", "[[\"a\",\"b\"],[\"c\"]]", &[]),
        ("log", r#"{"case": [1, 1], "activity": ["a", "b"]}"#, &[]),
        ("log", "{\"level\":\"info\",\"msg\":\"a\"}", &[]),
        ("log", "[{\"traces_pos\":[[[\"a\"]]]},\n{\"traces_pos\":[[[\"b\"]]]}]", &[]),
        ("log", "[{\"traces_pos\":[[[\"a\"]]]},\n{\"traces_pos\":[[[\"b\"]]]}]", &["entry=2"]),
        ("log", "{\"positive_traces\":[{\"a\":[1,0],\"b\":[1]}]}", &[]),
        ("log", &spans(r#"{"traceId":"ab","name":"a"}"#), &[]),
        ("log", &spans(r#"{"traceId":"0000","name":"a","startTimeUnixNano":9}"#), &[]),
        ("log", &format!(r#"{{"result":{backwards}}}"#), &["spans=both"]),
        ("log", "[{\"case\":1,\"event\":\"a\"} {}]", &[]),
        ("log", "[{\"case\":1,\"event\":\"a\"},\n {}, {1}]", &["bad_rows=skip"]),
        ("log", "[{\"case\":1,\"event\":\"a\"},\n", &[]),
        ("log", "no match", &[LOG_LINE]),
        ("log", "a\nb\n..\n..\nc\n--\nd", &[]),
        ("log", "1,0;0,1::1\n---\n0,0\n", &[]),
        ("log", "1,0;0,1::1\n---\n0,0\n---\nAll Operators\n---\n3\n---\nG(x0)\n", &["cut=true"]),
        ("log", "1,0;0\n---\n", &[]),
        ("log", "1,0\n---\n0,2\n", &[]),
        ("log", "1,0\n---\n---\nF\n---\na,b,c\n", &[]),
        ("log", "1 1\n1 0\n", &[]),
        ("log", "5 2\n2 2 a b\n1 2 a\n", &["bad_rows=skip"]),
    ]);
    insta::assert_snapshot!(text);
}
