//! A dialog, which is open for as long as a part of the page's address says so.

use maud::{Markup, html};

use super::Text;
use super::icons::{self, icon};

/// Closing it drops `param` from the address. So does sending a form that is in it.
pub fn dialog(text: Text, param: &str, title: &str, content: Markup) -> Markup {
    let title_id = format!("{param}-title");
    html! {
        dialog.card id={ (param) "-dialog" } data-closes=(param) aria-labelledby=(title_id) closedby="any" {
            header {
                h2 id=(title_id) { (title) }
                form method="dialog" {
                    button.quiet aria-label=(text.get("dialog.close")) { (icon(icons::CROSS)) }
                }
            }
            (content)
        }
    }
}

/// A dialog that asks `question` before `form` is sent. Cancel has the focus.
pub fn render_confirmation(
    text: Text,
    param: &str,
    question: &str,
    details: Markup,
    form: Markup,
) -> Markup {
    let content = html! {
        (details)
        footer {
            form method="dialog" { button autofocus { (text.get("dialog.cancel")) } }
            (form)
        }
    };
    dialog(text, param, question, content)
}
