//! The parameters of the call that is being typed.

use spoor_dsl::{Builtin, Callee, Program, StatementId};

use super::Page;
use super::context::{Call, Context};
use super::cursor::Cursor;

/// How many options are listed after a built-in's positional parameters, besides the option being
/// typed.
const OPTIONS: usize = 3;

pub(crate) struct Signature {
    pub(crate) name: String,
    /// Each parameter's label and its documentation, which may be empty.
    pub(crate) parameters: Vec<(String, Page)>,
    pub(crate) active: Option<usize>,
    pub(crate) documentation: Page,
}

pub(crate) fn signature(program: &Program, offset: usize) -> Option<Signature> {
    let call = Context::new(&Cursor::new(&program.root().file, offset)?, program).call?;
    Some(match call.callee {
        Callee::Builtin(builtin) => of_builtin(builtin, &call),
        Callee::Template(id) => of_template(program, id, call.position),
    })
}

fn of_builtin(builtin: &Builtin, call: &Call<'_>) -> Signature {
    // A single remaining option is listed too, as it takes no more room than a `…`.
    let listed = if builtin.options.len() == OPTIONS + 1 { OPTIONS + 1 } else { OPTIONS };
    let mut options: Vec<_> = builtin.options.iter().take(listed).collect();
    let typed = call.option.and_then(|name| builtin.option(name));
    options.extend(typed.filter(|typed| options.iter().all(|it| it.name != typed.name)));
    let mut required = builtin.options[..builtin.required].iter().map(|it| it.name);
    let unnamed = builtin.positional.len();
    let active = match call.option {
        None if call.position < unnamed => Some(call.position),
        option => option
            .or_else(|| required.find(|name| !call.given.contains(name)))
            .and_then(|name| Some(unnamed + options.iter().position(|it| it.name == name)?)),
    };
    let positional =
        builtin.positional.iter().map(|it| (it.name.into(), Page::documenting(it.doc)));
    let named = options.iter().map(|it| (format!("{}: …", it.name), Page::documenting(it.doc)));
    let more = (builtin.options.len() > options.len()).then(|| ("…".into(), Page::default()));
    Signature {
        name: builtin.name.into(),
        parameters: positional.chain(named).chain(more).collect(),
        active,
        documentation: Page::documenting(builtin.doc),
    }
}

fn of_template(program: &Program, id: StatementId, position: usize) -> Signature {
    let statement = program.statement(id);
    let parameters: Vec<_> =
        statement.parameters().iter().map(|it| (it.text.clone(), Page::default())).collect();
    let documentation = program.module(id.file).file.documentation(statement);
    Signature {
        name: program.name(id).into(),
        active: Some(position).filter(|&position| position < parameters.len()),
        parameters,
        documentation: documentation.map(Page::documenting).unwrap_or_default(),
    }
}
