//! All that content is made from, as it was read at one moment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::data::{Body, DataFile, Val, ValExt};
use crate::diagnostic::{Result, Source};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ContentFiles {
    pub texts: Vec<Arc<Source>>,
    /// What each glob of `sources` matches, by the name of its content file and the glob.
    pub matches: BTreeMap<(String, String), Result<Vec<Arc<DataFile>>>>,
    /// Where a change may change those matches.
    pub source_folders: BTreeSet<PathBuf>,
    /// Numbers that stand in for those in the files.
    pub settings: Vec<super::Setting>,
}

impl From<Source> for ContentFiles {
    fn from(text: Source) -> Self {
        Self { texts: vec![text.into()], ..Self::default() }
    }
}

impl ContentFiles {
    /// The globs of a content file's `sources`. Mistakes in it are left for loading to report.
    pub fn globs_in(text: &Arc<Source>) -> Vec<String> {
        let file = DataFile::new(String::new(), Body::Text(text.clone()));
        let parsed = text.text.contains("\"sources\"").then(|| file.parsed().ok()).flatten();
        let sources =
            parsed.and_then(|it| it.document.root.field("sources")).into_iter().flat_map(Val::children);
        let files = sources.filter_map(|(_, source)| source.field("files"));
        files
            .flat_map(|it| it.children().map(|(_, glob)| glob).chain([it]))
            .filter_map(|glob| Some(glob.text()?.into()))
            .collect()
    }

    /// The files that `sources` name. One may come more than once.
    pub fn named(&self) -> impl Iterator<Item = &Arc<DataFile>> {
        self.matches.values().flatten().flatten()
    }
}
