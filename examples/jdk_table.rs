//! Prints `data/jdk.txt` from the public API of a JDK: `cargo run --example jdk_table -- JAVA_HOME > data/jdk.txt`.
//!
//! `src/resolve/jdk.rs` describes the format.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Packages that hold containers of users' objects or are common supertypes. Others are treated as unknown.
const PACKAGES: &str = "java/io java/lang java/lang/annotation java/lang/constant java/lang/invoke java/lang/ref java/lang/reflect \
    java/math java/net java/nio java/nio/channels java/nio/charset java/nio/file java/nio/file/attribute java/security \
    java/sql javax/sql java/text java/time java/time/format java/time/temporal java/beans java/util java/util/concurrent \
    java/util/concurrent/atomic java/util/concurrent/locks java/util/function java/util/jar java/util/logging \
    java/util/regex java/util/stream java/util/zip";

fn main() -> Result<()> {
    let home = PathBuf::from(std::env::args_os().nth(1).context("usage: jdk_table JAVA_HOME")?);
    let modules = home.join("lib").join("modules");
    let listing = tool(&home, "jimage", &["list".into(), modules.display().to_string()])?;
    let is_wanted = |class: &&str| {
        class.rsplit_once('/').is_some_and(|(package, _)| PACKAGES.split_whitespace().any(|wanted| wanted == package))
    };
    let classes = listing.lines().filter_map(|line| line.trim().strip_suffix(".class")).filter(is_wanted);
    let arguments: Vec<String> = std::iter::once("-protected").chain(classes).map(String::from).collect();
    let mut rows: Vec<String> = tool(&home, "javap", &arguments)?.split("\n}").filter_map(row).collect();
    // Hidden classes matter only as supertypes.
    let headers: String = rows.iter().filter_map(|row| row.split('\t').nth(1)).collect();
    rows.retain(|row| {
        let (name, cells) = row.split_once('\t').unwrap_or_default();
        !cells.starts_with('h') || headers.contains(name.trim_start_matches("java.lang."))
    });
    rows.sort();
    println!("{}", rows.join("\n"));
    Ok(())
}

fn tool(home: &Path, name: &str, arguments: &[String]) -> Result<String> {
    let output = Command::new(home.join("bin").join(name)).args(arguments).output()?;
    ensure!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn row(listing: &str) -> Option<String> {
    let is_remark = |line: &str| ["Compiled from", "Error:"].iter().any(|start| line.starts_with(start));
    let mut lines = listing.lines().filter(|line| !line.is_empty() && !is_remark(line));
    let header = compact(lines.next()?.trim_end_matches(" {"));
    let words: Vec<&str> = header.split(' ').collect();
    let at = words.iter().position(|word| ["class", "interface"].contains(word))?;
    let (name, type_params) = words[at + 1].split_at(words[at + 1].find('<').unwrap_or(words[at + 1].len()));
    let supers: Vec<&str> = words[at + 2..].iter().copied().filter(|word| *word != "implements").collect();
    let name = if name.starts_with(char::is_uppercase) { format!("java.lang.{name}") } else { name.to_string() };
    let visibility = if words[0] == "public" { "" } else { "h" };
    let mut cells = vec![name, format!("{visibility}{} {type_params}{}", &words[at][..1], supers.join(","))];
    let mut seen = std::collections::HashSet::new();
    // Bridges repeat a method with a wider result, and come after it.
    cells.extend(lines.filter_map(member).filter(|cell| seen.insert(cell.split(')').next().map(String::from))));
    Some(cells.join("\t"))
}

fn member(line: &str) -> Option<String> {
    let line = compact(line.trim().trim_end_matches(';').split(" throws ").next()?);
    let words: Vec<&str> = line.split(' ').collect();
    let (last, before) = words.split_last()?;
    let letters = [("static", "s"), ("abstract", "a"), ("protected", "p")];
    let mut flags: String =
        letters.iter().filter(|(word, _)| before.contains(word)).map(|(_, letter)| *letter).collect();
    flags.extend(last.contains("...").then_some('v'));
    let type_params = before.iter().find(|word| word.starts_with('<')).unwrap_or(&"");
    let last = last.replace("...", "[]");
    let is_constructor = last.starts_with(char::is_uppercase) || last.split('(').next()?.contains('.');
    Some(match last.find('(') {
        Some(open) if is_constructor => format!("{flags} {type_params}new{}", &last[open..]),
        Some(_) => format!("{flags} {type_params}{last}{}", before.last()?),
        None if last == "{}" => return None,
        None => format!("{flags} {last}={}", before.last()?),
    })
}

/// Removes the spaces inside types, and the package of `java.lang`'s classes.
fn compact(text: &str) -> String {
    let text = text
        .replace(", ", ",")
        .replace("? extends ", "")
        .replace("? super ", "-")
        .replace(" & ", "&")
        .replace('$', ".");
    let text = text.split(" permits ").next().unwrap_or_default();
    let mut result = String::new();
    let mut depth = 0;
    for (index, part) in text.split(" extends ").enumerate() {
        result.extend((index > 0).then_some(if depth > 0 { ':' } else { ' ' }));
        depth += part.matches('<').count() as i32 - part.matches('>').count() as i32;
        result.push_str(part);
    }
    let shorten = |(index, part): (usize, &str)| match index > 0 && !part.starts_with(char::is_uppercase) {
        true => format!("java.lang.{part}"),
        false => part.to_string(),
    };
    result.split("java.lang.").enumerate().map(shorten).collect()
}
