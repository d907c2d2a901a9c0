//! `--strategy`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::select::strategy::{self, BUILT_IN, Strategy};

#[derive(Clone, Copy)]
pub struct NamedStrategy(pub &'static dyn Strategy);

impl Default for NamedStrategy {
    fn default() -> Self {
        Self(BUILT_IN[0])
    }
}

pub fn strategy_parser() -> impl TypedValueParser<Value = NamedStrategy> {
    let names = PossibleValuesParser::new(BUILT_IN.map(Strategy::name));
    names.map(|name| NamedStrategy(strategy::named(&name).expect("the parser accepts only these names")))
}

#[derive(clap::Args, Clone, Copy, Default)]
pub struct StrategyArgument {
    /// How to select; only hybrid, graph and all are safe
    #[arg(long, value_parser = strategy_parser(), default_value = "hybrid", help_heading = "The change")]
    strategy: NamedStrategy,
}

impl StrategyArgument {
    pub fn get(self) -> &'static dyn Strategy {
        self.strategy.0
    }

    /// `command` with the flag that repeats this choice.
    pub fn added_to(self, command: String) -> String {
        match self.get().name() {
            name if name == NamedStrategy::default().0.name() => command,
            name => format!("{command} --strategy {name}"),
        }
    }
}
