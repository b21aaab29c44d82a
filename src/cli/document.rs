//! Results for a person to read, written once for standard output and for an HTML page.

use std::path::PathBuf;

use super::World;
use super::output::{Out, warn};
use crate::analysis::chart::{self, Chart};
use crate::analysis::html::Page;
use crate::diagnostic::Result;
use crate::storage::{OverwriteGuard, disk};
use crate::text::escape_controls;

pub trait Document {
    fn heading(&mut self, text: &str) -> Result<()>;
    fn paragraph(&mut self, text: &str) -> Result<()>;
    fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> Result<()>;
    /// `names` are those of the chart's lines.
    fn chart(&mut self, chart: &Chart, names: &[String]) -> Result<()>;
    /// Pictures what a table beside it says.
    fn bars(&mut self, _caption: &str, _rows: &[(String, [f64; 2])]) {}
    fn gap(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Document for Out {
    fn heading(&mut self, text: &str) -> Result<()> {
        self.say(text)
    }

    fn paragraph(&mut self, text: &str) -> Result<()> {
        self.say(text)
    }

    fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> Result<()> {
        Out::table(self, header, rows)
    }

    fn chart(&mut self, chart: &Chart, _: &[String]) -> Result<()> {
        let lines = chart
            .draw(78, 14)
            .into_iter()
            .map(|line| line.into_iter().map(|(text, _)| text).collect::<String>());
        lines
            .chain((!chart.band.is_empty()).then(|| chart::LEGEND.into()))
            .try_for_each(|line| self.line(line.trim_end()))
    }

    fn gap(&mut self) -> Result<()> {
        self.line("")
    }
}

impl Document for Page {
    fn heading(&mut self, text: &str) -> Result<()> {
        Page::heading(self, text);
        Ok(())
    }

    fn paragraph(&mut self, text: &str) -> Result<()> {
        Page::paragraph(self, text);
        Ok(())
    }

    fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> Result<()> {
        Page::table(self, header, rows);
        Ok(())
    }

    fn chart(&mut self, chart: &Chart, names: &[String]) -> Result<()> {
        Page::chart(self, chart, names);
        Ok(())
    }

    fn bars(&mut self, caption: &str, rows: &[(String, [f64; 2])]) {
        Page::bars(self, caption, rows);
    }
}

#[derive(clap::Args)]
pub struct HtmlOption {
    /// Also write the results as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl HtmlOption {
    /// Does nothing unless a page was asked for.
    pub fn write(
        &self,
        title: &str,
        world: &World,
        fill: impl FnOnce(&mut Page) -> Result<()>,
    ) -> Result<()> {
        let Some(path) = &self.html else { return Ok(()) };
        let mut page = Page::new(title, &disk::name_of(world.folder()));
        fill(&mut page)?;
        page.write(path, &mut OverwriteGuard::default())?;
        warn(escape_controls(&format!("wrote {}", disk::name_of(path))));
        Ok(())
    }
}
