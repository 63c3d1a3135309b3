//! A number within a schema's bounds, as near as it can be to what its field's name suggests.

use serde_json::Value;

use super::hints;
use super::merge::Keywords;

pub fn make(keywords: &Keywords<'_>, name: &str, variant: usize, is_integer: bool) -> Value {
    let above = keywords.most("exclusiveMinimum");
    let below = keywords.least("exclusiveMaximum");
    let low = keywords.most("minimum").into_iter().chain(above).fold(f64::NEG_INFINITY, f64::max);
    let high = keywords.least("maximum").into_iter().chain(below).fold(f64::INFINITY, f64::min);
    let is_inside =
        |number: f64| (low..=high).contains(&number) && ![above, below].contains(&Some(number));

    let wanted = hints::number(name).max(low).min(high);
    let step = match keywords.most("multipleOf").filter(|step| *step > 0.0) {
        Some(step) if is_integer => {
            (1..=100).map(|times| step * f64::from(times)).find(|step| step.fract() == 0.0)
        }
        None if !is_integer && variant == 0 && is_inside(wanted) => return written(wanted),
        None if !is_integer && high - low <= 2.0 => Some((high - low) / 16.0),
        step => step,
    };
    let step = step.filter(|step| *step > 0.0).unwrap_or(1.0);
    let nearest = (wanted / step).round();
    // Outwards from the nearest multiple, in both directions.
    let distances =
        (0..=variant + 2).flat_map(|distance| [distance as f64, -1.0 - distance as f64]);
    let inside = distances
        .map(|distance| tidy((nearest + distance) * step))
        .filter(|number| is_inside(*number));
    written(inside.take(variant + 1).last().unwrap_or(wanted))
}

/// Three times 0.1 is 0.3, to a validator that reads decimals.
fn tidy(number: f64) -> f64 {
    format!("{number:.14e}").parse().ok().filter(|_| number.fract() != 0.0).unwrap_or(number)
}

pub fn written(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 9e18 {
        (number as i64).into()
    } else {
        number.into()
    }
}
