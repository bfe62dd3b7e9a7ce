//! A report's page as one HTML file with charts. It has no script, and loads nothing.

use std::fmt::Write;

use jiff::civil::Date;
use skillbake_text::{counted, visible};

use super::sections::{Chart, Page, Table};

pub const START: &str = "<!doctype html><!-- skillbake compliance report -->";
const HEAD: &str = r#"
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;
const MAX_BARS: usize = 12;
const MAX_DAYS: usize = 90;
/// A longer table is folded.
const MAX_OPEN_ROWS: usize = 40;

pub fn render(page: &Page) -> String {
    let title = format!("Compliance report: {}", escaped(&page.library));
    let style = include_str!("report.css");
    let mut out = format!(
        "{START}{HEAD}<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n"
    );
    for (sentence, is_bad) in &page.chains {
        let class = if *is_bad { "bad" } else { "quiet" };
        let _ = writeln!(out, "<p class=\"{class}\">{}</p>", escaped(sentence));
    }
    for table in &page.tables {
        let _ = writeln!(out, "<h2>{}</h2>", table.title);
        if table.rows.is_empty() {
            out += "<p>None.</p>\n";
            continue;
        }
        match table.chart {
            Chart::None => {}
            Chart::OverDays => out += &columns(table).unwrap_or_default(),
            Chart::Largest => out += &bars(table),
        }
        let is_open = table.chart == Chart::None && table.rows.len() <= MAX_OPEN_ROWS;
        if is_open {
            out += &grid(table);
        } else {
            let _ = writeln!(
                out,
                "<details><summary>The table, of {}</summary>{}</details>",
                counted(table.rows.len(), "row"),
                grid(table)
            );
        }
    }
    out += "<h2>Skills never used</h2>\n";
    if page.unused.is_empty() {
        return out + "<p>None.</p>\n";
    }
    let names = escaped(&page.unused.join(", "));
    out + &format!("<p class=\"quiet\">{}</p>\n<p>{names}</p>\n", escaped(&page.about_unused))
}

fn grid(table: &Table) -> String {
    let mut out = "<table class=\"grid\">\n<tr>".to_owned();
    out.extend(table.labels.iter().map(|label| format!("<th>{label}")));
    out.extend(table.figures.iter().map(|label| format!("<th class=\"number\">{label}")));
    // On a narrow screen, each cell stands beside its column's heading.
    for (words, numbers) in &table.rows {
        out += "\n<tr>";
        for (label, word) in table.labels.iter().zip(words) {
            let _ = write!(out, "<td data-label=\"{label}\">{}", escaped(word));
        }
        for (label, number) in table.figures.iter().zip(numbers) {
            let _ = write!(out, "<td data-label=\"{label}\" class=\"number\">{number}");
        }
    }
    out + "\n</table>\n"
}

fn points(table: &Table) -> impl Iterator<Item = (&str, u64)> {
    table
        .rows
        .iter()
        .filter_map(|(words, numbers)| Some((words.first()?.as_str(), *numbers.first()?)))
}

fn bars(table: &Table) -> String {
    let mut largest = Vec::from_iter(points(table));
    largest.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut out = "<table class=\"bars\">\n".to_owned();
    for (label, count) in largest.iter().take(MAX_BARS) {
        let (label, width) = (escaped(label), 100 * count / largest[0].1.max(1));
        let _ = writeln!(
            out,
            "<tr><th>{label}<td><div style=\"width:{width}%\"></div><td class=\"number\">{count}"
        );
    }
    out + "</table>\n"
}

/// A column for each day up to the last one in the log, those without a call included.
fn columns(table: &Table) -> Option<String> {
    let counts =
        Vec::from_iter(points(table).filter_map(|(day, n)| Some((day.parse::<Date>().ok()?, n))));
    let (first, last) = (counts.first()?.0, counts.last()?.0);
    let backwards = std::iter::successors(Some(last), |day| day.yesterday().ok());
    let days = Vec::from_iter(backwards.take_while(|day| *day >= first).take(MAX_DAYS));
    let count =
        |day: &Date| counts.binary_search_by_key(day, |it| it.0).map_or(0, |at| counts[at].1);
    let (peak, start) = (days.iter().map(count).max()?.max(1), days.last()?);
    let mut out =
        format!("<div class=\"columns\" role=\"img\" aria-label=\"Calls a day, at most {peak}\">");
    for day in days.iter().rev() {
        let (calls, height) = (count(day), (100 * count(day)).div_ceil(peak));
        let _ = write!(out, "<div title=\"{day}: {calls}\" style=\"height:{height}%\"></div>");
    }
    let axis = format!("<span>{start}</span><span>Peak: {peak} a day</span><span>{last}</span>");
    Some(out + &format!("</div>\n<p class=\"axis quiet\">{axis}</p>\n"))
}

/// For an element's content. No caller's text goes into an attribute.
fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
