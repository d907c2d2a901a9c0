use super::*;

const SHOP: &str = r#"
class Base {
    int price() { return 1; }
    Base copy() { return this; }
}
abstract class Shop extends Base {
    static final int LIMIT = 10;
    static final String UNUSED = "x";
    static final java.util.List<String> NAMES = java.util.List.of("tea");
    static { register(); }
    @Override int price() {
        if (open() && LIMIT > 2) { log(); }
        while (open()) { advance(); }
        return 2;
    }
    @Override Shop copy() { return this; }
    @Override public String toString() { return "shop"; }
}
"#;

fn mutants(covered: Option<&[u32]>, seed: u64) -> Vec<Mutant> {
    let covered = covered.map(|lines| lines.iter().collect());
    generate(&[Source { path: "Shop.java".into(), text: SHOP.into(), covered }], seed)
}

fn described(mutants: &[Mutant], kind: MutantKind) -> Vec<String> {
    let of_kind = mutants.iter().filter(|mutant| mutant.kind == kind);
    let mut lines: Vec<String> = of_kind.map(|mutant| format!("{}: {}", mutant.line, mutant.describe(SHOP))).collect();
    lines.sort();
    lines
}

#[test]
fn each_kind_mutates_only_where_the_result_compiles_and_ends() {
    let all = mutants(None, 1);
    assert_eq!(described(&all, MutantKind::Condition), ["12: (open() && LIMIT > 2) → (!(open() && LIMIT > 2))"]);
    assert_eq!(described(&all, MutantKind::Operator), ["12: && → ||", "12: > → <="]);
    assert_eq!(described(&all, MutantKind::DeletedCall), ["12: log(); → nothing"]);
    assert_eq!(described(&all, MutantKind::Constant), ["7: 10 → 9"]);
    assert_eq!(described(&all, MutantKind::Initializer), ["10: register(); → nothing", "9: \"tea\" → \"tea~\""]);
    let lines =
        |kind| all.iter().filter(|mutant| mutant.kind == kind).map(|mutant| mutant.line).collect::<RoaringBitmap>();
    assert_eq!(lines(MutantKind::RemovedOverride), [11, 17].into());
    assert_eq!(lines(MutantKind::InsertedBranch), [3, 4, 10, 12, 13, 14, 16, 17].into());
    for mutant in &all {
        let tree = syntax::parse(Language::Java, mutant.apply(SHOP).as_bytes()).unwrap();
        assert!(!tree.root_node().has_error(), "{mutant:?}");
    }
}

#[test]
fn lines_that_no_test_runs_are_spared() {
    let lines: RoaringBitmap = mutants(Some(&[17]), 1).iter().map(|mutant| mutant.line).collect();
    assert_eq!(lines, [17].into());
}

#[test]
fn the_seed_decides_the_order_and_the_kinds_take_turns() {
    assert_eq!(mutants(None, 1), mutants(None, 1));
    assert_ne!(mutants(None, 1), mutants(None, 2));
    assert!(mutants(None, 1)[..7].is_sorted_by(|first, second| first.kind < second.kind));
}
