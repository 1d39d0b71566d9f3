//! Indented source text.

pub struct Source {
    pub text: String,
    indent: &'static str,
    depth: usize,
}

impl Source {
    pub fn new(indent: &'static str) -> Self {
        Self {
            text: String::new(),
            indent,
            depth: 0,
        }
    }

    /// Appends each line of `lines` at the current depth.
    pub fn add(&mut self, lines: impl AsRef<str>) {
        for line in lines.as_ref().split('\n') {
            if !line.is_empty() {
                self.text += &self.indent.repeat(self.depth);
                self.text += line;
            }
            self.text.push('\n');
        }
    }

    /// Appends `header`, then what `write_body` adds, one level deeper.
    pub fn add_indented(&mut self, header: impl AsRef<str>, write_body: impl FnOnce(&mut Self)) {
        self.add(header);
        self.depth += 1;
        write_body(self);
        self.depth -= 1;
    }

    /// As [`add_indented`](Self::add_indented), with the body in braces.
    pub fn add_block(&mut self, header: impl AsRef<str>, write_body: impl FnOnce(&mut Self)) {
        self.add(header);
        self.add_indented("{", write_body);
        self.add("}");
    }

    /// Appends an empty line, unless a block has just begun.
    pub fn separate(&mut self) {
        if !self.text.ends_with("{\n") {
            self.add("");
        }
    }
}
