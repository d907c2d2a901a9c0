fn main() {
    println!("cargo::rerun-if-changed=src");
    // C11, since tree-sitter's own tools compile every grammar as that.
    cc::Build::new()
        .std("c11")
        .include("src")
        .flag_if_supported("-utf-8")
        .files(["src/parser.c", "src/scanner.c"])
        .compile("tree-sitter-groovy");
}
