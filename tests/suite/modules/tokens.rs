//! Rust source as words, string literals and punctuation, without its comments.

use super::is_word;

pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        let (token, rest) = text.split_at(token_len(text, first));
        if !token.starts_with("//") && !token.starts_with("/*") {
            tokens.push(token);
        }
        text = rest;
    }
}

fn token_len(text: &str, first: char) -> usize {
    let through = |from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    let word_len = text.find(|c| !is_word(c)).unwrap_or(text.len());
    let (word, after_word) = text.split_at(word_len);
    let hashes = after_word.len() - after_word.trim_start_matches('#').len();
    match first {
        '/' if text.starts_with("//") => through(2, "\n"),
        '/' if text.starts_with("/*") => through(2, "*/"),
        ':' if text.starts_with("::") => 2,
        '"' => quoted_len(text, first),
        // Any other is a lifetime or a label.
        '\'' if text[1..].starts_with('\\') || text.chars().nth(2) == Some('\'') => {
            quoted_len(text, first)
        }
        _ if ["r", "br", "cr"].contains(&word) && after_word[hashes..].starts_with('"') => {
            through(word_len + hashes + 1, &format!("\"{}", "#".repeat(hashes)))
        }
        _ => word_len.max(first.len_utf8()),
    }
}

fn quoted_len(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if c == quote {
            return at + 1;
        }
    }
    text.len()
}
