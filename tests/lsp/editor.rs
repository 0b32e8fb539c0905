//! A fake editor with a temporary project. It keeps buffers and applies the server's edits.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::connection::{Connection, PATIENCE};
use crate::text::{self, list, string};

/// The spec that most tests work on.
pub(crate) const SPEC: &str = "spec.spoor";

pub(crate) struct Editor {
    pub(crate) connection: Connection,
    pub(crate) capabilities: Value,
    /// The server's notifications and requests, apart from diagnostics and statuses.
    pub(crate) heard: Vec<Value>,
    /// The server's question to the user, until it is answered.
    pub(crate) question: Option<Value>,
    /// Whether the editor leaves the server's edits unanswered.
    pub(crate) ignores_edits: bool,
    /// The buffer that requests are about.
    pub(crate) current: String,
    buffers: HashMap<String, Buffer>,
    folder: tempfile::TempDir,
    last_id: u64,
}

#[derive(Default)]
pub(crate) struct Buffer {
    pub(crate) text: String,
    pub(crate) version: u64,
    pub(crate) diagnostics: Value,
    pub(crate) status: Value,
}

impl Editor {
    /// Opens `text` as the spec, and waits for all its results.
    pub(crate) fn with(text: &str) -> Self {
        Self::with_files(&[], text)
    }

    pub(crate) fn with_files(files: &[(&str, &str)], text: &str) -> Self {
        let mut editor = Self::new(files);
        editor.open(SPEC, text);
        editor.settle();
        editor
    }

    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let refresh = json!({ "refreshSupport": true });
        let capabilities = json!({
            "window": { "workDoneProgress": true },
            "workspace": {
                "applyEdit": true,
                "inlayHint": refresh,
                "codeLens": refresh,
                "workspaceEdit": { "documentChanges": true },
            },
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "publishDiagnostics": { "relatedInformation": true },
                "codeAction": {
                    "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix", "refactor"] } },
                    "isPreferredSupport": true,
                },
                "rename": { "prepareSupport": true },
                "signatureHelp": {
                    "signatureInformation": {
                        "documentationFormat": ["markdown"],
                        "activeParameterSupport": true,
                        "parameterInformation": { "labelOffsetSupport": true },
                    },
                },
                "completion": {
                    "completionItem": { "snippetSupport": true, "documentationFormat": ["markdown"] },
                    "completionItemKind": { "valueSet": (1..=25).collect::<Vec<_>>() },
                },
                "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            },
        });
        Self::initialized(files, json!({ "capabilities": capabilities }))
    }

    pub(crate) fn capable_of(capabilities: Value) -> Self {
        Self::initialized(&[], json!({ "capabilities": capabilities }))
    }

    pub(crate) fn initialized(files: &[(&str, &str)], mut params: Value) -> Self {
        let folder = tempfile::Builder::new().prefix("spoor").tempdir().unwrap();
        let mut editor = Self {
            connection: Connection::new(folder.path()),
            capabilities: Value::Null,
            heard: Vec::new(),
            question: None,
            ignores_edits: false,
            current: SPEC.into(),
            buffers: HashMap::new(),
            folder,
            last_id: 0,
        };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        params["rootUri"] = editor.uri("").into();
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    /// A name with a colon is a URI already.
    pub(crate) fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.into()
        } else {
            format!("file://{}", self.path(name).display())
        }
    }

    pub(crate) fn name(&self, uri: &Value) -> String {
        string(uri).trim_start_matches(&self.uri("")).into()
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path("unfinished"), text).unwrap();
        fs::rename(self.path("unfinished"), self.path(name)).unwrap();
    }

    /// A file's text, from its buffer if it has one.
    pub(crate) fn read(&self, name: &str) -> String {
        let open = self.buffers.get(name).map(|buffer| buffer.text.clone());
        open.unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffers[&self.current]
    }

    pub(crate) fn text(&self) -> String {
        self.read(&self.current)
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        self.current = name.into();
        self.buffers.insert(name.into(), Buffer { text: text.into(), ..Buffer::default() });
        let document =
            json!({ "uri": self.uri(name), "languageId": "spoor", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn close(&mut self) {
        self.notify("textDocument/didClose", self.document());
    }

    /// Sends `changes`, which leave `text` in the buffer.
    pub(crate) fn change(&mut self, text: String, changes: Value) {
        let uri = self.uri(&self.current);
        let buffer = self.buffers.get_mut(&self.current).unwrap();
        (buffer.text, buffer.version) = (text, buffer.version + 1);
        let document = json!({ "uri": uri, "version": buffer.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub(crate) fn set(&mut self, text: &str) {
        self.change(text.into(), json!([{ "text": text }]));
    }

    pub(crate) fn splice(&mut self, start: usize, end: usize, new: &str) {
        let old = self.text();
        let changes = json!([{ "range": text::range(&old, start, end), "text": new }]);
        self.change([&old[..start], new, &old[end..]].concat(), changes);
    }

    pub(crate) fn replace(&mut self, old: &str, new: &str) {
        let start = text::find(&self.text(), old);
        self.splice(start, start + old.len(), new);
    }

    /// Applies a workspace edit. A file that is not open is changed on disk.
    pub(crate) fn apply(&mut self, edit: &Value) {
        for change in list(&edit["documentChanges"]) {
            let name = self.name(&change["textDocument"]["uri"]);
            let edited = text::apply(&self.read(&name), list(&change["edits"]));
            assert_eq!(
                change["textDocument"]["version"].as_u64(),
                self.buffers.get(&name).map(|it| it.version)
            );
            if self.buffers.contains_key(&name) {
                let current = std::mem::replace(&mut self.current, name);
                self.set(&edited);
                self.current = current;
            } else {
                self.write(&name, &edited);
            }
        }
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.connection.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request and returns its id.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.connection.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole response, with its result or its error.
    pub(crate) fn response(&mut self, id: u64) -> Value {
        let deadline = Instant::now() + PATIENCE;
        std::iter::repeat_with(|| self.listen(deadline))
            .flatten()
            .find(|it| it["id"] == id)
            .unwrap()
    }

    pub(crate) fn try_request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let id = self.ask(method, params);
        let mut response = self.response(id);
        response
            .get("error")
            .map(|error| string(&error["message"]).into())
            .map_or_else(|| Ok(response["result"].take()), Err)
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    pub(crate) fn document(&self) -> Value {
        json!({ "textDocument": { "uri": self.uri(&self.current) } })
    }

    /// Parameters that suit any request about a position or a selection.
    pub(crate) fn at_offset(&self, offset: usize) -> Value {
        let (mut params, text) = (self.document(), self.text());
        params["position"] = text::position(&text, offset);
        params["range"] = text::range(&text, offset, offset);
        params
    }

    /// See [`text::find`].
    pub(crate) fn at(&self, around: &str) -> Value {
        self.at_offset(text::find(&self.text(), around))
    }

    pub(crate) fn execute(&mut self, command: &Value) {
        assert!(
            list(&self.capabilities["executeCommandProvider"]["commands"])
                .contains(&command["command"])
        );
        self.request("workspace/executeCommand", command.clone());
    }

    /// Answers the server's question with a button, or with null for none.
    pub(crate) fn answer(&mut self, button: Value) {
        let id = self.question.take().expect("the server has asked")["id"].take();
        self.connection.send(json!({ "id": id, "result": button }));
    }

    /// Waits until `holds` is true, and tests it again after each message from the server.
    pub(crate) fn wait_until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self) {
            self.listen(deadline);
        }
    }

    pub(crate) fn wait_for_status(&mut self, holds: impl Fn(&Value) -> bool) {
        self.wait_until(|editor| {
            let Buffer { status, version, .. } = editor.buffer();
            status["version"] == *version && holds(status)
        });
    }

    /// Waits for all the results of the present text.
    pub(crate) fn settle(&mut self) {
        self.wait_for_status(|status| status["state"] == "done");
    }

    pub(crate) fn heard(&self, method: &str) -> Vec<&Value> {
        self.heard.iter().filter(|it| it["method"] == method).map(|it| &it["params"]).collect()
    }

    /// Handles one message, and returns it if it is a response.
    fn listen(&mut self, deadline: Instant) -> Option<Value> {
        let mut message = self.connection.receive(deadline);
        let (id, params) = (message["id"].clone(), &message["params"]);
        let name = params.get("uri").map(|uri| self.name(uri)).unwrap_or_default();
        match message["method"].as_str() {
            None => return Some(message),
            Some("textDocument/publishDiagnostics") => {
                self.buffers.get_mut(&name).unwrap().diagnostics =
                    message["params"]["diagnostics"].take();
            }
            Some("spoor/status") => {
                self.buffers.get_mut(&name).unwrap().status = message["params"].take()
            }
            Some("window/showMessageRequest") => {
                assert_eq!(self.question.replace(message), None, "the server asks twice");
            }
            Some("workspace/applyEdit") if self.ignores_edits => self.heard.push(message),
            Some("workspace/applyEdit") => {
                self.apply(&params["edit"]);
                self.connection.send(json!({ "id": id, "result": { "applied": true } }));
                self.heard.push(message);
            }
            Some(_) => {
                if !id.is_null() {
                    self.connection.send(json!({ "id": id, "result": null }));
                }
                self.heard.push(message);
            }
        }
        None
    }
}
