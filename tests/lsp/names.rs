//! Definitions, references and renaming.

use serde_json::json;

use crate::editor::{Editor, SPEC};
use crate::text::{list, slice};

const LIB: &str = "formula served = G(req -> F grant)\nformula responds(a, b) = G(a -> F b)\n";
const USER: &str = "import \"../lib.spoor\"\nshow served & \"served\"\n";
const STRANGER: &str = "formula served = true\nshow served\n";
const OWN: &str = "import \"lib.spoor\"
traces t { req; grant }
assert t satisfies served & responds(req, grant) & response(req, idle)
automaton m {
  start home
  home -> away on req prob 1
  away ends prob 1
}
";

fn project() -> Editor {
    Editor::with_files(
        &[("lib.spoor", LIB), ("sub/user.spoor", USER), ("stranger.spoor", STRANGER)],
        OWN,
    )
}

pub(crate) fn rename(editor: &mut Editor, around: &str, new: &str) -> Result<(), String> {
    let mut params = editor.at(around);
    editor.try_request("textDocument/prepareRename", params.clone())?;
    params["newName"] = new.into();
    let edit = editor.try_request("textDocument/rename", params)?;
    editor.apply(&edit);
    Ok(())
}

#[test]
fn names_lead_to_their_definitions() {
    let mut editor = project();
    for (around, place) in [
        ("assert ‸t", Some("spec.spoor:2 ⟨t⟩")),
        ("ser‸ved", Some("lib.spoor:1 ⟨served⟩")),
        ("responds‸(", Some("lib.spoor:2 ⟨responds⟩")),
        ("-> ‸away", Some("spec.spoor:7 ⟨away⟩")),
        ("(req, ‸grant", Some("spec.spoor:2 ⟨grant⟩")),
        ("lib.‸spoor", Some("lib.spoor:1 ⟨⟩")),
        ("sat‸isfies", None),
    ] {
        let found = editor.request("textDocument/definition", editor.at(around));
        assert_eq!((!found.is_null()).then(|| editor.place(&found)).as_deref(), place);
    }
}

#[test]
fn a_template_of_declare_leads_to_a_read_only_copy_in_the_users_cache() {
    let mut editor = project();
    let mut copy = String::new();
    for _ in 0..2 {
        let found = editor.request("textDocument/definition", editor.at("‸response("));
        copy = editor.name(&found["uri"]);
        assert!(copy.to_lowercase().contains("cache"), "{copy}");
        assert!(editor.place(&found).ends_with(" ⟨response⟩"));
        assert!(editor.path(&copy).metadata().unwrap().permissions().readonly());
        editor.write(&copy, "# A copy that was changed is written again.");
    }
    editor.request("textDocument/definition", editor.at("‸response("));
    editor.open(&copy, &editor.read(&copy));
    editor.settle();
    assert_eq!(editor.problems(), "");
}

#[test]
fn references_reach_every_spec_that_imports_the_name() {
    let mut editor = project();
    let mut references = |with_definition: bool| {
        let mut params = editor.at("served");
        params["context"] = json!({ "includeDeclaration": with_definition });
        let found = editor.request("textDocument/references", params);
        list(&found).iter().map(|location| editor.place(location)).collect::<Vec<_>>()
    };
    assert_eq!(
        references(true),
        ["spec.spoor:3 ⟨served⟩", "lib.spoor:1 ⟨served⟩", "sub/user.spoor:2 ⟨served⟩"]
    );
    assert_eq!(references(false), ["spec.spoor:3 ⟨served⟩", "sub/user.spoor:2 ⟨served⟩"]);
    let marked = editor.request("textDocument/documentHighlight", editor.at("req"));
    assert_eq!(
        list(&marked).iter().map(|it| slice(OWN, &it["range"])).collect::<Vec<_>>(),
        ["req"; 4]
    );
}

#[test]
fn renaming_crosses_imports_and_buffers() {
    let mut editor = project();
    editor.open("lib.spoor", &format!("# Not saved.\n{LIB}"));
    editor.current = SPEC.into();
    rename(&mut editor, "served", "answered").unwrap();
    assert_eq!(editor.text(), OWN.replace("served", "answered"));
    assert_eq!(
        editor.read("lib.spoor"),
        format!("# Not saved.\n{}", LIB.replace("served", "answered"))
    );
    assert_eq!(editor.read("sub/user.spoor"), USER.replace("show served", "show answered"));
    assert_eq!(editor.read("stranger.spoor"), STRANGER);
}

#[test]
fn states_parameters_and_typed_in_propositions_can_be_renamed() {
    let mut editor = project();
    rename(&mut editor, "away", "far off").unwrap();
    assert_eq!(editor.text(), OWN.replace("away", "\"far off\""));
    editor.set("formula f(a) = F a\nformula g(a) = G a\ntraces t { a; b }\nshow b U \"b\"");
    rename(&mut editor, "F ‸a", "x").unwrap();
    rename(&mut editor, "‸b U", "g").unwrap();
    assert_eq!(
        editor.text(),
        "formula f(x) = F x\nformula g(a) = G a\ntraces t { a; \"g\" }\nshow \"g\" U \"g\""
    );
}

#[test]
fn a_renaming_that_would_change_the_meaning_is_refused() {
    let mut editor = project();
    for (around, new, reason) in [
        ("served", "two words", "`two words` cannot be a name"),
        ("served", "until U", "cannot be a name"),
        ("served", "when", "no reserved word"),
        ("served", "t", "`t` already means something else, on line 2 of spec.spoor"),
        ("served", "idle", "on line 3 of spec.spoor"),
        ("responds", "response", "already means something else"),
        ("assert ‸t", "served", "an import already declares `served`"),
        ("away", "home", "already means something else"),
        ("‸response(", "other", "built in"),
        ("idle", "other", "loads or imports"),
        ("sat‸isfies", "other", "no name here"),
    ] {
        let refusal = rename(&mut editor, around, new).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
    editor.write("sub/user.spoor", "import \"../lib.spoor\"\nshow served &");
    let refusal = rename(&mut editor, "served", "answered").unwrap_err();
    assert!(refusal.starts_with("fix the syntax error on line 2 of user.spoor"), "{refusal}");
}

#[test]
fn renaming_goes_by_the_unsaved_text_of_other_specs() {
    let user = "import \"spec.spoor\"\nshow old\n";
    let mut editor = Editor::with_files(&[("user.spoor", user)], "formula old = a\n");
    editor.open("user.spoor", user);
    editor.replace("show", "# Not saved.\nshow");
    editor.current = "spec.spoor".into();
    rename(&mut editor, "‸old", "new").unwrap();
    assert_eq!(editor.read("user.spoor"), "import \"spec.spoor\"\n# Not saved.\nshow new\n");
}
