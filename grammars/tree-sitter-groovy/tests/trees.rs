//! What the corpus under test/ cannot show: tokens, positions, line endings and the scanner's limits.

use tree_sitter::{Language, Node, Parser, Tree};

fn parse_as(language: impl Into<Language>, source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).unwrap();
    parser.parse(source, None).unwrap()
}

fn parse(source: &str) -> Tree {
    let tree = parse_as(tree_sitter_groovy::LANGUAGE, source);
    assert!(!tree.root_node().has_error(), "{}", tree.root_node().to_sexp());
    tree
}

fn nodes(tree: &Tree) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        found.push(node);
        pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
    }
    found
}

/// The kind and depth of every node, anonymous ones included, apart from comments.
fn shape(source: &str) -> Vec<(String, usize)> {
    let tree = parse(source);
    let depth = |node: Node| std::iter::successors(Some(node), Node::parent).count();
    nodes(&tree).into_iter().filter(|node| !node.is_extra()).map(|node| (node.kind().into(), depth(node))).collect()
}

fn texts<'a>(source: &'a str, kind: &str) -> Vec<&'a str> {
    let tree = parse(source);
    nodes(&tree).into_iter().filter(|node| node.kind() == kind).map(|node| &source[node.byte_range()]).collect()
}

#[test]
fn java_source_has_the_java_grammars_tree() {
    let source = "
        package shop;
        import static java.util.List.*;
        @Priced(value = 1) @Marker
        public class Till<T extends Item & Priced> extends Base implements java.io.Closeable {
            private static final int[] LIMITS = new int[] {1, 2};
            static { open(); }
            Till(List<? super T> items, int... more) throws Closed { super(items); }
            <U> long total(final U unit) {
                long sum = (long) -LIMITS[0], other;
                for (int i = 0; i < 2; i++) sum += i > 0 ? 1 : 2;
                for (Item item : items) if (item instanceof Drink drink) continue; else break;
                outer: while (!done) { do { --sum; } while (true); }
                try (Reader in = new Reader(null)) { throw new Closed() { }; }
                catch (Closed | Jammed e) { assert e != null : 1.5; } finally { synchronized (this) { } }
                switch (sum) { case 1: other = 1; default: other = 2; }
                other = switch (sum) { case 1, 2 -> 3; default -> { yield 4; } };
                return fold(x -> x, (x, y) -> { return y; }, (int z) -> z);
            }
            interface Priced extends Named { int ZERO = 0; default void price() { } void name(); }
            enum Size { SMALL(1) { }, LARGE; int ounces; }
            record Line(int count) { Line { } }
            @interface Marker { int value() default 1; }
        }";
    let java = parse_as(tree_sitter_java_orchard::LANGUAGE, source);
    assert_eq!(parse(source).root_node().to_sexp(), java.root_node().to_sexp());
}

#[test]
fn semicolons_comments_and_layout_leave_no_trace() {
    assert_eq!(
        shape("enum E { A; }; if (a) { b(); c; }; else d.e();;"),
        shape("enum E {\n A\n}\nif (a) {\n b() // one\n /* two */ c\n}\nelse d\n // three\n .e()"),
    );
}

#[test]
fn a_line_break_before_a_sign_changes_the_tree() {
    assert_ne!(shape("int a = b +\n c"), shape("int a = b\n + c"));
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = "#!/bin/groovy\ndef a = b \\\n + 'c\\\nd' // e\nif (a)\n  f '''\n'''\nelse g\n  .h()\n";
    assert_eq!(shape(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), shape(source));
}

#[test]
fn declarations_start_and_end_at_their_own_tokens() {
    let source =
        "// a\nclass A {\n  /** b */\n  A() { }\n  // c\n  abstract int d() // e\n\n  /* f */ int g() { }\n}\n// h\n";
    assert_eq!(texts(source, "constructor_declaration"), ["A() { }"]);
    assert_eq!(texts(source, "method_declaration"), ["abstract int d()", "int g() { }"]);
    assert_eq!(texts(source, "class_declaration"), [&source["// a\n".len()..source.len() - "\n// h\n".len()]]);
}

#[test]
fn fragments_hold_all_the_text_of_a_string() {
    let source = r#"[' a // b ', """ "c"""", "$d. /* e */", /\// + $//f/$]"#;
    assert_eq!(texts(source, "string_fragment"), [" a // b ", " \"c", "\"", ". /* e */", r"\/", "/f"]);
}

#[test]
fn a_chain_goes_on_after_a_comment_longer_than_the_window() {
    let source = format!("a\n/* {} */\n.b()", "c".repeat(20_000));
    assert_eq!(texts(&source, "expression_statement"), [source.as_str()]);
}

#[test]
fn a_constructor_is_known_after_classes_nested_beyond_the_scanners_stack() {
    let source = format!("class A {{ {} {} A() {{ }} }}", "class B { ".repeat(300), "} ".repeat(300));
    assert_eq!(texts(&source, "constructor_declaration"), ["A() { }"]);
}

#[test]
fn unfinished_source_is_an_error() {
    for source in ["'a", "\"${a", "'''a''", "x = /a", "x = $/a/", "/* a", "f(a", "{ a = (", "a \\ b", "a\0b"] {
        assert!(parse_as(tree_sitter_groovy::LANGUAGE, source).root_node().has_error(), "{source:?}");
    }
}
