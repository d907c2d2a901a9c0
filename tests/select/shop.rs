//! The small project that most of these tests edit.

use crate::support::sandbox::Sandbox;

pub const FEE: &str = "src/main/java/shop/Fee.java";
pub const TAX: &str = "src/main/java/shop/Tax.java";

pub const CHILD: &str = "shop.FeeTest#child";
pub const ADULT: &str = "shop.FeeTest#adult";
pub const FIFTH: &str = "shop.TaxTest#fifth";
pub const ALL: [&str; 3] = [ADULT, CHILD, FIFTH];
pub const NONE: [&str; 0] = [];

pub const FEE_SOURCE: &str = "package shop;

class Fee {
    static int of(int age) {
        if (age < 16) {
            return 2;
        }
        return 5;
    }
}
";

/// A test class in `shop` with one test for each name and statement.
pub fn write_tests(sandbox: &Sandbox, class: &str, tests: &[(&str, &str)]) {
    let test = |(name, code): &(&str, &str)| format!("    @Test\n    void {name}() {{\n        {code}\n    }}\n");
    let tests: String = tests.iter().map(test).collect();
    let source = format!("package shop;\n\nimport org.junit.jupiter.api.Test;\n\nclass {class} {{\n{tests}}}\n");
    sandbox.write(&format!("src/test/java/shop/{class}.java"), source);
}

pub fn write_shop(sandbox: &Sandbox) {
    sandbox.write(FEE, FEE_SOURCE);
    sandbox
        .write(TAX, "package shop;\n\nclass Tax {\n    static int on(int net) {\n        return net / 5;\n    }\n}\n");
    write_tests(sandbox, "FeeTest", &[("child", "assert Fee.of(9) > 0;"), ("adult", "assert Fee.of(30) > 0;")]);
    write_tests(sandbox, "TaxTest", &[("fifth", "assert Tax.on(10) == 2;")]);
}

/// The project, committed on `main`.
pub fn shop() -> Sandbox {
    let sandbox = Sandbox::repository("shop");
    write_shop(&sandbox);
    sandbox.commit("base");
    sandbox
}

pub fn edit_tax(sandbox: &Sandbox) {
    sandbox.replace(TAX, "net / 5", "net / 4");
}

/// Edits line 6, which only [`CHILD`] runs.
pub fn edit_child_fee(sandbox: &Sandbox) {
    sandbox.replace(FEE, "return 2;", "return 3;");
}

/// Edits line 8, which only [`ADULT`] runs.
pub fn edit_adult_fee(sandbox: &Sandbox) {
    sandbox.replace(FEE, "return 5;", "return 6;");
}
