//! Tells the instances of a template apart, by the words in which they differ.

use std::collections::HashMap;
use std::rc::Rc;

use kernarg_render::plain::fit;

use crate::worker::protocol::Name;

/// Arguments that are this short are shown whole.
const SHORT: usize = 24;

/// For each template, its first instance, and for each of that one's words whether another differs.
#[derive(Default)]
pub struct Instances(HashMap<String, (Rc<Name>, Vec<bool>)>);

fn template(name: &Name) -> &str {
    &name.demangled.name[..name.parts[0] + name.parts[1]]
}

impl Instances {
    pub fn add(&mut self, name: &Rc<Name>) {
        if name.split().2.len() <= SHORT {
            return;
        }
        let (first, varies) = self
            .0
            .entry(template(name).into())
            .or_insert_with(|| (name.clone(), vec![false; name.words.len()]));
        first
            .words
            .iter()
            .zip(&name.words)
            .zip(varies)
            .for_each(|((a, b), varies)| *varies |= a != b);
    }

    /// A name's template arguments in about `columns`, with `…` for what all instances share.
    pub fn arguments(&self, name: &Name, columns: usize) -> String {
        let arguments = name.split().2;
        let Some((_, varies)) = self.0.get(template(name)).filter(|_| arguments.len() > SHORT)
        else {
            return fit(arguments, columns);
        };
        let mut text = String::new();
        for (word, place) in arguments.split(' ').zip(template(name).matches(' ').count()..) {
            if text.len() > 4 * columns {
                break;
            }
            if varies.get(place).is_none_or(|&varies| varies) {
                // Only the end of a word that opens templates or scopes tells much.
                let start =
                    word.trim_end_matches(['<', '>', ',']).rfind(['<', ':']).map_or(0, |at| at + 1);
                text += &format!("{} ", &word[start..]);
            } else if !text.ends_with("… ") {
                text += "… ";
            }
        }
        if text == "… " {
            fit(arguments, columns)
        } else {
            fit(&format!("<{}", text.trim_end()), columns)
        }
    }
}
