//! What is wanted of a program. All views run on one flow, so what they have in common is computed once.

use std::any::Any;
use std::sync::Arc;

use podium_language::plan::{ElementKind, Plan, Role};
use podium_operators::flow::Watch;

/// Chosen by the host.
pub type ViewId = u32;

/// Says what to watch in a plan, to which it may first add. It is given the output of the view's query, if it has one.
type Attach = Arc<dyn Fn(&mut Arc<Plan>, Option<usize>) -> Attached + Send + Sync>;

/// Changes each new plan before any view sees it. It can look up the output of a view's query, and gives remarks on
/// outputs.
pub type Rewrite = Arc<dyn Fn(&mut Plan, &dyn Fn(ViewId) -> Option<usize>) -> Vec<(usize, String)> + Send + Sync>;

#[derive(Clone)]
pub struct View {
    pub(crate) query: Option<String>,
    pub(crate) attach: Attach,
}

/// A view's part in one plan.
#[derive(Clone, Default)]
pub struct Attached {
    pub watches: Vec<Watch>,
    /// Whatever the view's reader needs to know about what it has added to the plan.
    pub reader: Option<Arc<dyn Any + Send + Sync>>,
}

impl From<Vec<Watch>> for Attached {
    fn from(watches: Vec<Watch>) -> Self {
        Attached { watches, reader: None }
    }
}

impl View {
    /// `attach` is called for each new plan. `query` is one `SELECT`, window or stream beside the program.
    pub fn new(
        query: Option<String>,
        attach: impl Fn(&mut Arc<Plan>, Option<usize>) -> Attached + Send + Sync + 'static,
    ) -> View {
        View { query, attach: Arc::new(attach) }
    }

    /// The rows of a query, which can read the program's inputs and elements.
    pub fn of_query(query: &str) -> View {
        View::new(Some(query.into()), |_, output| Vec::from_iter(output.map(Watch::rows)).into())
    }

    /// The rows of each window and stream that is not `LOCAL` and, where `counts` says so, counts of their changes.
    pub fn of_outputs(counts: impl Fn(&Plan) -> bool + Send + Sync + 'static) -> View {
        View::new(None, move |plan, _| {
            let outputs = plan.outputs.iter().enumerate();
            let live = outputs.filter(|(_, it)| it.role == Role::Output && it.kind != ElementKind::Cursor);
            let counts = counts(plan);
            live.map(|(output, _)| Watch { counts, ..Watch::rows(output) }).collect::<Vec<_>>().into()
        })
    }
}
