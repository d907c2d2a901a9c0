//! Seeded Java programs. Every choice belongs to a named site, and an edit makes one site choose again.

use testreach::syntax::{hash_text, mix};

const CLASSES: u64 = 5;
const METHODS: u64 = 3;
pub const TESTS: u64 = 14;

#[derive(Clone)]
pub struct Program {
    seed: u64,
    edited_sites: Vec<String>,
}

/// The choices of one site.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: u64) -> u64 {
        self.0 = mix(self.0, sides);
        self.0 % sides
    }

    /// An `int` that may use `x` and the classes before `class`, so that no call recurs.
    fn value(&mut self, class: u64, x: &str) -> String {
        let number = self.roll(9) + 1;
        if class == 0 {
            return format!("{x} * {number}");
        }
        let (other, method) = (self.roll(class), self.roll(METHODS));
        match self.roll(14) {
            0 | 1 => format!("new C{other}().m{method}({x} + {number})"),
            2 => format!("C{other}.make().m{method}({x})"),
            3 => format!("C{other}.CONSTANT + {x}"),
            4 => format!("C{other}.INITIALIZED + {number}"),
            5 => format!("C{other}.overloaded({x})"),
            6 => format!("C{other}.FUNCTION.applyAsInt({x})"),
            7 => format!("C{other}.cached()"),
            8 => format!("(\"\" + new C{other}()).length()"),
            9 => format!("({x} > {number} ? C{other}.make().m{method}({x}) : {number})"),
            10 => format!("java.util.stream.IntStream.of({x}).map(new C{other}()::m{method}).sum()"),
            11 => format!("C{other}.shared"),
            _ => format!("{x} + {number}"),
        }
    }

    fn statement(&mut self, class: u64) -> String {
        let (number, value) = (self.roll(9), self.value(class, "x"));
        match self.roll(12) {
            0 | 1 => format!("if (x > {number}) {{\n return {value};\n}}\n"),
            2 => format!("switch (x % 3) {{\n case {}:\n y += {value};\n break;\n default:\n y--;\n}}\n", number % 3),
            3 => {
                format!("try {{\n y += 9 / (x - {number});\n}} catch (ArithmeticException e) {{\n y += {value};\n}}\n")
            }
            4 => format!("if (x == {number}) {{\n throw new IllegalStateException();\n}}\n"),
            5 => format!("shared = {value};\n"),
            6 | 7 => format!("y += {value};\n"),
            _ => String::new(),
        }
    }
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { seed, edited_sites: Vec::new() }
    }

    pub fn package(&self) -> String {
        format!("p{}", self.seed)
    }

    /// With one more edit, which changes its text.
    pub fn edited(&self) -> Self {
        let mut dice = Dice(mix(self.seed, self.edited_sites.len() as u64));
        loop {
            let (class, method) = (dice.roll(CLASSES), dice.roll(METHODS));
            let sites =
                ["parent", "constant", "initializer", "function", "cached", "field", "make", "overload", "text"];
            let site = match dice.roll(sites.len() as u64 + 6) as usize {
                at if at < sites.len() => sites[at].to_owned(),
                at => format!("{}{method}", ["declared", "statement", "result"][at % 3]),
            };
            let mut edited = self.clone();
            edited.edited_sites.push(format!("{class} {site}"));
            if edited.files() != self.files() {
                return edited;
            }
        }
    }

    fn dice(&self, class: u64, site: &str) -> Dice {
        let site = format!("{class} {site}");
        let edits = self.edited_sites.iter().filter(|edited| **edited == site).count();
        Dice(mix(mix(self.seed, hash_text(&site)), edits as u64))
    }

    fn class(&self, class: u64) -> String {
        let dice = |site: &str| self.dice(class, site);
        let parent = (class > 0).then(|| dice("parent").roll(class));
        let fixed = |site: &str| dice(site).value(class, "2");
        let mut text =
            format!("class C{class} {}{{\n", parent.map_or(String::new(), |parent| format!("extends C{parent} ")));
        text += &format!("static final int CONSTANT = {};\n", dice("constant").roll(99));
        text += &format!("static final int INITIALIZED;\nstatic {{\n INITIALIZED = {};\n}}\n", fixed("initializer"));
        text += &format!("static final IntUnaryOperator FUNCTION = x -> {};\n", dice("function").value(class, "x"));
        text += &format!("static int shared;\nstatic Integer cache;\nint field = {};\n", fixed("field"));
        text += &format!(
            "static int cached() {{\n if (cache == null) {{\n cache = {};\n}}\n return cache;\n}}\n",
            fixed("cached")
        );
        text += &format!("static C0 make() {{\n return new C{}();\n}}\n", dice("make").roll(class + 1));
        text += "static int overloaded(long x) {\n return 1;\n}\n";
        if dice("overload").roll(2) == 0 {
            text += "static int overloaded(int x) {\n return 2;\n}\n";
        }
        if class == 0 || dice("text").roll(2) == 0 {
            text += &format!("public String toString() {{\n return \"a\".repeat({});\n}}\n", dice("text").roll(18));
        }
        for method in (0..METHODS).filter(|method| parent.is_none() || dice(&format!("declared{method}")).roll(2) == 0)
        {
            let statement = dice(&format!("statement{method}")).statement(class);
            let result = dice(&format!("result{method}")).value(class, "x");
            text += &format!("int m{method}(int x) {{\n int y = field;\n{statement} return y + {result};\n}}\n");
        }
        text + "}\n"
    }

    /// Paths and texts. Each test prints its outcome and passes.
    pub fn files(&self) -> Vec<(String, String)> {
        let package = self.package();
        let class = |class| {
            let head = format!("package {package};\nimport java.util.function.*;\n");
            (format!("src/main/java/{package}/C{class}.java"), head + &self.class(class))
        };
        let test = |number: u64| {
            let mut dice = self.dice(number, "test");
            let (x, value) = (dice.roll(9), dice.value(CLASSES, "x"));
            format!(
                "@Test public void t{number}() {{\n int x = {x};\n try {{\n System.out.println({value});\n}} \
                 catch (RuntimeException | LinkageError e) {{\n System.out.println(\"throws\");\n}}\n}}\n"
            )
        };
        let tests: String = (0..TESTS).map(test).collect();
        let tests = format!(
            "package {package};\nimport org.junit.jupiter.api.*;\n@TestMethodOrder(MethodOrderer.MethodName.class)\n\
             public class AllTest {{\n{tests}}}\n"
        );
        (0..CLASSES).map(class).chain([(format!("src/test/java/{package}/AllTest.java"), tests)]).collect()
    }
}
