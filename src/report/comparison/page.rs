//! The result of `compare` as one HTML page that needs no other file and no script.

use askama::Template;

use super::tables::Table;
use super::{ComparisonReport, StrategyTotals, percent};
use crate::study::compare::MapAge;

/// The drawing area of a plot, in the units of its `viewBox`.
const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 280.0;
const LABEL_HEIGHT: f64 = 15.0;

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page {
    headline: String,
    plots: Vec<Plot>,
    tables: Vec<Table>,
}

struct Plot {
    title: &'static str,
    axes: [&'static str; 2],
    /// For each axis, positions with their labels.
    ticks: [Vec<(f64, String)>; 2],
    series: Vec<Series>,
}

struct Series {
    name: String,
    /// A position in the page's palette.
    colour: usize,
    /// Each with its tooltip.
    points: Vec<(f64, f64, String)>,
    /// Where the name stands, in the margin.
    label_y: f64,
}

impl Series {
    fn end(&self) -> (f64, f64) {
        self.points.last().map_or((0.0, 0.0), |(x, y, _)| (*x, *y))
    }
}

impl Plot {
    /// Puts the names in the order of their series' heights, as near to them as they fit.
    fn new(
        title: &'static str,
        axes: [&'static str; 2],
        ticks: [Vec<(f64, String)>; 2],
        mut series: Vec<Series>,
    ) -> Self {
        series.sort_by(|first, second| {
            first.end().1.total_cmp(&second.end().1).then(second.end().0.total_cmp(&first.end().0))
        });
        let (mut above, count) = (-LABEL_HEIGHT, series.len());
        for (at, series) in series.iter_mut().enumerate() {
            let lowest = HEIGHT - (count - 1 - at) as f64 * LABEL_HEIGHT;
            above = series.end().1.min(lowest).max(above + LABEL_HEIGHT);
            series.label_y = above;
        }
        Self { title, axes, ticks, series }
    }
}

fn share_ticks(position: impl Fn(f64) -> f64) -> Vec<(f64, String)> {
    (0..=100).step_by(20).map(|percent| (position(f64::from(percent) / 100.0), format!("{percent}%"))).collect()
}

fn upward(fraction: f64) -> f64 {
    (HEIGHT * (1.0 - fraction)).round()
}

fn rightward(fraction: f64) -> f64 {
    (WIDTH * fraction).round()
}

impl ComparisonReport {
    pub fn html(&self) -> String {
        let plots = [self.size_against_safety(), self.size_against_age()].into_iter().flatten().collect();
        let tables = self.tables().into_iter().filter(|table| !table.body.is_empty()).collect();
        Page { headline: self.headline(), plots, tables }.render().expect("it writes to memory")
    }

    fn by_name(&self) -> impl Iterator<Item = (usize, &[StrategyTotals])> {
        self.strategies.chunk_by(|first, second| first.strategy == second.strategy).enumerate()
    }

    /// The scale of misses is logarithmic, since the step from none to one matters most.
    fn size_against_safety(&self) -> Option<Plot> {
        let most = self.strategies.iter().filter(|totals| totals.failures > 0).map(|totals| totals.missed).max()?;
        let decades = most.max(1).ilog10() + 1;
        let y = |missed: u64| {
            upward(if missed == 0 { 0.0 } else { ((missed as f64).log10() + 1.0) / f64::from(decades + 1) })
        };
        let series = |colour, totals: &StrategyTotals| {
            let tip = format!(
                "{}: {} of the tests, {} missed",
                totals.name(),
                percent(Some(totals.test_share)),
                totals.missed
            );
            let points = vec![(rightward(totals.test_share), y(totals.missed), tip)];
            Series { name: format!("{}: {}", totals.name(), totals.missed), colour, points, label_y: 0.0 }
        };
        let all = self.by_name().flat_map(|(colour, same)| same.iter().map(move |totals| series(colour, totals)));
        let marks = std::iter::once(0).chain((0..=decades).map(|power| 10_u64.saturating_pow(power)));
        let ticks = [share_ticks(rightward), marks.map(|missed| (y(missed), missed.to_string())).collect()];
        Some(Plot::new("Size against safety", ["Tests selected", "Failing tests missed"], ticks, all.collect()))
    }

    /// A strategy that reads no map is a level line.
    fn size_against_age(&self) -> Option<Plot> {
        let age = |totals: &StrategyTotals| if let MapAge::Commits(age) = totals.map { Some(age) } else { None };
        let ages: std::collections::BTreeSet<u32> = self.strategies.iter().filter_map(age).collect();
        let oldest = *ages.last().filter(|oldest| **oldest > 0)?;
        let x = |age: u32| rightward(f64::from(age) / f64::from(oldest));
        let series = |(colour, same): (usize, &[StrategyTotals])| {
            let points = same.iter().flat_map(|totals| {
                let tip = format!("{}: {} of the tests", totals.name(), percent(Some(totals.test_share)));
                let ages = age(totals).map_or(vec![0, oldest], |age| vec![age]);
                ages.into_iter().map(move |age| (x(age), upward(totals.test_share), tip.clone()))
            });
            Series { name: same[0].strategy.clone(), colour, points: points.collect(), label_y: 0.0 }
        };
        let ticks = [ages.iter().map(|age| (x(*age), age.to_string())).collect(), share_ticks(upward)];
        let axes = ["Age of the map, in commits", "Tests selected"];
        Some(Plot::new("Size against map age", axes, ticks, self.by_name().map(series).collect()))
    }
}
