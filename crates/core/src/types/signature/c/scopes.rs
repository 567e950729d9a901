//! Namespaces, classes and blocks, and what each name stands for in them.

use alloc::{format, rc::Rc, string::String, vec::Vec};

use hashbrown::HashMap;

use super::templates::Template;
use crate::types::signature::lexer::Token;
use crate::types::signature::number::Number;
use crate::types::signature::parser::{Input, Parsed};
use crate::types::signature::types::Laid;

pub type ScopeId = usize;

/// How many base classes and `using namespace`s one lookup follows.
const MOST_USES: usize = 64;
const LONGEST_PATH: usize = 400;

/// A type as a name gives it.
#[derive(Clone, Debug)]
pub struct Named {
    pub laid: Laid,
    /// For a struct, its place among what was found, and its scope.
    pub record: Option<(usize, ScopeId)>,
}

impl From<Laid> for Named {
    fn from(laid: Laid) -> Self {
        Self { laid, record: None }
    }
}

#[derive(Clone, Debug)]
pub enum Entity<'a> {
    Type(Named),
    /// A typedef of a tag that was not yet defined.
    Forward(&'a str),
    Constant(Parsed<Number>),
    /// Its place among the variables, and its value if that is a constant.
    Variable(usize, Option<Parsed<Number>>),
    Namespace(ScopeId),
    Template(Rc<Template<'a>>),
}

#[derive(Debug)]
struct Scope {
    parent: ScopeId,
    path: Rc<str>,
    /// Base classes, and namespaces in use.
    uses: Vec<ScopeId>,
    /// The bases among those that depend on a template's parameters. Its own body does not see them.
    dependent: Vec<ScopeId>,
}

/// Scope 0 is the file's.
#[derive(Debug, Default)]
pub struct Scopes<'a> {
    all: Vec<Scope>,
    /// C's `struct X` is not always the type `X`, so tags are kept apart, under `true`.
    names: HashMap<(ScopeId, &'a str, bool), (Entity<'a>, Vec<u16>)>,
    pub current: ScopeId,
}

impl<'a> Scopes<'a> {
    /// Makes a scope in the current one, and enters it. A block has no name.
    pub fn open(&mut self, name: Option<&str>) -> ScopeId {
        let outer = self.all.get(self.current).map(|scope| scope.path.clone()).unwrap_or_default();
        let path = name
            .filter(|_| outer.len() < LONGEST_PATH)
            .map_or(outer, |name| self.qualified(name).into());
        self.all.push(Scope {
            parent: self.current,
            path,
            uses: Vec::new(),
            dependent: Vec::new(),
        });
        self.current = self.all.len() - 1;
        self.current
    }

    pub fn close(&mut self) {
        self.current = self.all[self.current].parent;
    }

    pub fn qualified(&self, name: &str) -> String {
        match &*self.all[self.current].path {
            "" => name.into(),
            path => format!("{path}::{name}"),
        }
    }

    pub fn use_scope(&mut self, other: ScopeId) {
        let uses = &mut self.all[self.current].uses;
        if uses.len() < MOST_USES && !uses.contains(&other) {
            uses.push(other);
        }
    }

    pub fn use_base(&mut self, base: ScopeId, is_dependent: bool) {
        self.use_scope(base);
        let dependent = &mut self.all[self.current].dependent;
        dependent.extend((is_dependent && dependent.len() < MOST_USES).then_some(base));
    }

    /// Whether the scope around the current one declares it, as a template's does its parameters.
    pub fn is_in_parent(&self, name: &'a str) -> bool {
        self.names.contains_key(&(self.all[self.current].parent, name, false))
    }

    /// Only what the current scope itself declares.
    pub fn own(&self, name: &'a str, is_tag: bool) -> Option<&Entity<'a>> {
        Some(&self.names.get(&(self.current, name, is_tag))?.0)
    }

    fn member(
        &self,
        (scope, is_qualified): (ScopeId, bool),
        name: &'a str,
        is_tag: bool,
    ) -> Option<&(Entity<'a>, Vec<u16>)> {
        let own = |scope| {
            (!is_tag)
                .then(|| self.names.get(&(scope, name, false)))
                .flatten()
                .or_else(|| self.names.get(&(scope, name, true)))
        };
        own(scope).or_else(|| {
            let mut waiting = self.all[scope].uses.clone();
            waiting.retain(|it| is_qualified || !self.all[scope].dependent.contains(it));
            (0..MOST_USES).find_map(|place| {
                let scope = *waiting.get(place)?;
                own(scope).or_else(|| {
                    waiting.extend(&self.all[scope].uses);
                    None
                })
            })
        })
    }

    /// In `within` alone, or else from the current scope outwards.
    pub fn find(
        &self,
        within: Option<ScopeId>,
        name: &'a str,
        is_tag: bool,
    ) -> Option<&(Entity<'a>, Vec<u16>)> {
        let outwards =
            |&scope: &ScopeId| (scope > 0 && within.is_none()).then(|| self.all[scope].parent);
        let mut scopes = core::iter::successors(Some(within.unwrap_or(self.current)), outwards);
        let found =
            scopes.find_map(|scope| self.member((scope, within.is_some()), name, is_tag))?;
        match found.0 {
            Entity::Forward(tag) if !is_tag => self.find(within, tag, true),
            _ => Some(found),
        }
    }
}

/// The present declaration then rests on whatever the name's did.
pub fn look_up<'a>(
    i: &mut Input<'a>,
    within: Option<ScopeId>,
    name: &'a str,
    is_tag: bool,
) -> Option<Entity<'a>> {
    let (entity, assumed) = i.state.c.scopes.find(within, name, is_tag)?.clone();
    assumed.into_iter().for_each(|number| i.state.assume(number));
    Some(entity)
}

pub fn define<'a>(i: &mut Input<'a>, name: &'a str, is_tag: bool, entity: Entity<'a>) {
    let scopes = &mut i.state.c.scopes;
    scopes.names.insert((scopes.current, name, is_tag), (entity, i.state.assumed.clone()));
}

/// A name with two layouts in one scope has none.
pub fn define_type<'a>(i: &mut Input<'a>, name: Token<'a>, is_tag: bool, mut named: Named) {
    let measure = |laid: &Laid| laid.as_ref().ok().map(|it| (it.size, it.align, it.arg_align));
    if let Some(Entity::Type(old)) = i.state.c.scopes.own(name.text, is_tag)
        && named.laid.is_ok()
        && measure(&old.laid) != measure(&named.laid)
    {
        named.laid = Err(name.error("is defined twice, differently. Keep the one that applies"));
    }
    define(i, name.text, is_tag, Entity::Type(named));
}
