//! Small random worlds, and random commands for them. The property tests here and in `src` share them.
//!
//! Commands and paths are made from the tables in the reference page, so a new one is tried as soon as it is
//! listed there. A new section or field of content has to be added to [`RandomWorld::content`].

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

const REFERENCE: &str = include_str!("../../docs/reference.md");

const PROFILES: &[&str] = &["ann", "bo", "imp"];
const ATTRIBUTES: &[&str] = &["body", "mind", "wit"];
const TRAININGS: &[&str] = &["row", "heal"];
const TRAITS: &[&str] = &["bold", "shy"];
const SKILLS: &[&str] = &["fight", "fight.sword", "craft.rope"];
const VARS: &[&str] = &["n0", "n1", "n2", "bounded", "fraction"];
const MILESTONES: &[&str] = &["m0", "m1"];
const OFFERS: &[&str] = &["o0", "o1", "o2", "o3"];
const CHALLENGES: &[&str] = &["c0", "c1"];
const JOBS: &[&str] = &["j0", "j1", "j2"];
/// Those of the job `j2`.
const OBJECTIVES: &[&str] = &["counted", "true", "played"];
const PERKS: &[&str] = &["p0", "p1", "p2"];
const BOARDS: &[&str] = &["b0", "b1"];
const ACTIONS: &[&str] = &["a0", "a1", "a2", "a3"];
const DEEDS: &[&str] = &["fish", "wood", "wood:oak"];
const SCOPES: &[&str] = &["self", "self", "party"];
const SKIES: &[&str] = &["'sun'", "'rain'"];
const STATES: &[&str] = &["'active'", "'ready'", "'done'"];
/// They write by no rule, so what they lead to need not pass an audit.
const RAW_VERBS: &[&str] = &["set", "add", "observe", "repeat"];

/// The first two cells of each row of the tables between two headings of the reference page.
fn reference_rows(from: &str, to: &str) -> Vec<(&'static str, &'static str)> {
    let part = REFERENCE.split_once(from).unwrap().1.split_once(to).unwrap().0;
    let cells = part.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` | "));
    cells.collect()
}

pub struct RandomWorld {
    rng: ChaCha8Rng,
    /// Such as `buy OFFER [publish]`.
    usages: Vec<&'static str>,
    /// Such as `P.attr[ID].raw`, and whether `set` may write it.
    paths: Vec<(&'static str, bool)>,
    /// Whether the text that is being made may say `me`.
    has_me: bool,
    /// Whether hooks keep to what the rules themselves do, and to variables.
    is_lawful: bool,
    is_in_hook: bool,
}

impl RandomWorld {
    pub fn new(seed: u64) -> Self {
        let paths = reference_rows("## Paths", "## Keys")
            .into_iter()
            .filter(|(_, rest)| !rest.starts_with("session"));
        Self {
            rng: ChaCha8Rng::seed_from_u64(seed),
            usages: reference_rows("## Commands", "| Look").into_iter().map(|(usage, _)| usage).collect(),
            paths: paths.map(|(path, rest)| (path, rest.starts_with("`set`"))).collect(),
            has_me: false,
            is_lawful: false,
            is_in_hook: false,
        }
    }

    /// A world in which nothing but the rules changes anything except variables.
    pub fn lawful(seed: u64) -> Self {
        Self { is_lawful: true, ..Self::new(seed) }
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.rng.next_u64() % end as u64) as usize
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn profile(&mut self) -> &'static str {
        if self.has_me && self.one_in(2) { "me" } else { self.pick(&["ann", "ann", "bo", "imp"]) }
    }

    /// Fills in the keys of a path's pattern.
    fn path(&mut self, pattern: &str) -> String {
        let segment = |segment: &str| match segment.split_once('[') {
            None if segment == "P" => self.profile().to_owned(),
            None if segment == "SCOPE" => self.pick(SCOPES).to_owned(),
            None => segment.to_owned(),
            Some((holder, _)) => {
                let keys = match holder {
                    "var" if pattern.starts_with("P.") => &["own"],
                    "var" => VARS,
                    "value" if pattern.starts_with("P.") => &["mine"],
                    "value" => &["v0", "v1"],
                    "trait" => TRAITS,
                    "claimed" => MILESTONES,
                    "attr" => ATTRIBUTES,
                    "training" => TRAININGS,
                    "skill" => SKILLS,
                    "attempt" | "challenge" => CHALLENGES,
                    "offer" => OFFERS,
                    "job" if pattern.contains("objective") => &["j2"],
                    "objective" => OBJECTIVES,
                    "job" => JOBS,
                    "perk" => PERKS,
                    "spent" => &["tree"],
                    "group" => &["g0"],
                    "board" => BOARDS,
                    "post" => &["0"],
                    _ => panic!("random worlds have no keys for `{holder}[…]` yet"),
                };
                format!("{holder}[{}]", self.pick(keys))
            }
        };
        pattern.split('.').map(segment).collect::<Vec<_>>().join(".")
    }

    /// Values that a path may hold, if it holds no number.
    fn words(pattern: &str) -> Option<&'static [&'static str]> {
        match pattern.rsplit('.').next().unwrap().trim_end_matches("[ID]") {
            "kept" | "downtime" | "dead" | "unconscious" | "trait" | "claimed" | "known" | "success"
            | "unlocked" | "purchased" | "completed" | "on_offer" | "met" => Some(&["true", "true", "false"]),
            "state" => Some(STATES),
            "status" => Some(&["'ready'", "'blocked'", "'reused'"]),
            "kind" => Some(&["'fish'", "'wood'"]),
            "param" | "reason" | "faces" => Some(&["'oak'", "null"]),
            _ => None,
        }
    }

    /// Patterns that content may read. Those that ask a gate would make gates ask each other in rings.
    fn pattern(&mut self, keep: impl Fn(&str, bool) -> bool) -> &'static str {
        let is_gate = |path: &str| [".status", ".reason", ".on_offer"].iter().any(|it| path.ends_with(it));
        let allows_gates = self.one_in(4);
        let fitting = self
            .paths
            .iter()
            .filter(|&&(path, is_settable)| keep(path, is_settable) && (allows_gates || !is_gate(path)));
        self.pick(&fitting.map(|&(path, _)| path).collect::<Vec<_>>())
    }

    pub fn number(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 5 } else { 11 }) {
            0 => self.below(5).to_string(),
            1 | 2 => self.path("var[ID]"),
            3 | 4 => {
                let pattern = self.pattern(|path, _| Self::words(path).is_none());
                self.path(pattern)
            }
            5 => format!(
                "{}({}, {})",
                self.pick(&["min", "max"]),
                self.number(depth - 1),
                self.number(depth - 1)
            ),
            7 => format!("{}(table[t0], {})", self.pick(&["at", "rank"]), self.number(depth - 1)),
            8 => match self.below(3) {
                0 => format!("if({}, {}, {})", self.condition(0), self.number(depth - 1), self.number(0)),
                1 => format!("count({}, {})", self.condition(0), self.condition(0)),
                _ => format!("clamp({}, {}, 4)", self.number(depth - 1), self.number(0)),
            },
            6 => format!(
                "{}({})",
                self.pick(&["abs", "floor", "-", "ceil", "round", "sqrt", "log"]),
                self.number(depth - 1)
            ),
            _ => format!(
                "({} {} {})",
                self.number(depth - 1),
                self.pick(&["+", "+", "-", "*", "/", "%", "^"]),
                self.number(0)
            ),
        }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 5 } else { 7 }) {
            0..3 => {
                let comparison = self.pick(&[">=", ">=", ">", "<", "<=", "==", "!="]);
                format!("{} {comparison} {}", self.number(depth), self.pick(&[0, 1, 1, 2, 3, 5, 11]))
            }
            3 if self.one_in(4) => format!("var[sky] == {}", self.pick(SKIES)),
            3 | 4 => {
                let pattern = self.pattern(|path, _| Self::words(path).is_some());
                let (path, word) = (self.path(pattern), self.pick(Self::words(pattern).unwrap()));
                format!("{path} {} {word}", self.pick(&["==", "==", "!="]))
            }
            5 => format!("not ({})", self.condition(depth - 1)),
            _ => format!(
                "({}) {} ({})",
                self.condition(depth - 1),
                self.pick(&["and", "or"]),
                self.condition(depth - 1)
            ),
        }
    }

    fn amount(&mut self) -> String {
        if self.one_in(8) {
            return format!("(random(1, {}))", self.pick(&["3", "var[bounded]"]));
        }
        if self.one_in(4) { format!("({})", self.number(0)) } else { (1 + self.below(3)).to_string() }
    }

    /// Any game command, or in a lawful world any that runs a rule.
    pub fn command(&mut self) -> String {
        match self.below(8) {
            0 => format!("add {} {}", self.path("var[ID]"), self.pick(&[1, 1, 2, -1])),
            2 if self.one_in(4) => format!("set var[sky] {}", self.pick(SKIES)),
            1 if !self.is_lawful => self.command_like("set PATH EXPR"),
            _ => {
                let usage = self.pick(&self.usages.clone());
                let verb = usage.split(' ').next().unwrap();
                if self.is_lawful && RAW_VERBS.contains(&verb) {
                    self.command()
                } else {
                    self.command_like(usage)
                }
            }
        }
    }

    /// One that a player could type, which is more often open than any other command.
    pub fn player_move(&mut self) -> String {
        let usages = [
            "do ACTION",
            "do ACTION",
            "take JOB",
            "complete JOB",
            "meet JOB OBJECTIVE",
            "buy OFFER",
            "learn P PERK",
            "attempt P CHALLENGE",
            "morning",
            "count KIND[:PARAM] N",
            "hand-in-post BOARD SLOT",
        ];
        let usage = self.pick(&usages);
        self.command_like(usage)
    }

    pub fn script(&mut self, length: usize) -> Vec<String> {
        (0..length).map(|_| if self.one_in(2) { self.player_move() } else { self.command() }).collect()
    }

    fn command_like(&mut self, usage: &str) -> String {
        let (verb, params) = usage.split_once(' ').unwrap_or((usage, ""));
        let (mut words, mut pattern, mut class) = (vec![verb.to_owned()], "", 0);
        for param in params.split_whitespace() {
            if param.starts_with('[') && (verb == "do" || self.one_in(2)) {
                break;
            }
            words.push(match param.strip_prefix('[').map_or(param, |it| it.trim_end_matches(']')) {
                "P" | "VICTIM" => self.profile().into(),
                "MILESTONE" => self.pick(MILESTONES).into(),
                "OFFER" => self.pick(OFFERS).into(),
                "PERK" => self.pick(PERKS).into(),
                "GROUP" => "tree".into(),
                "CHALLENGE" => self.pick(CHALLENGES).into(),
                "SKILL" => self.pick(SKILLS).into(),
                "JOB" if verb == "meet" => "j2".into(),
                "OBJECTIVE" => "played".into(),
                "JOB" => self.pick(JOBS).into(),
                "BOARD" => self.pick(BOARDS).into(),
                "ACTION" if self.one_in(4) => format!("personal {}", self.profile()),
                "ACTION" if self.is_in_hook && self.one_in(4) => "helper".into(),
                "ACTION" => self.pick(ACTIONS).into(),
                "SCOPE" => self.pick(SCOPES).into(),
                "KIND[:PARAM]" => self.pick(DEEDS).into(),
                "SLOT" => "0".into(),
                "publish" => "publish".into(),
                "NAME" | "REASON" => self.pick(&["luck", "charm"]).into(),
                "SEED" => self.below(9).to_string(),
                "CLASS" => {
                    class = self.below(3);
                    ["skill", "attribute", "vital"][class].into()
                }
                "TARGET" => self.pick([SKILLS, ATTRIBUTES, &["hp", "energy"]][class]).into(),
                "PATH" => {
                    pattern = self.pattern(|path, is_settable| {
                        (is_settable || verb == "observe") && (verb != "add" || Self::words(path).is_none())
                    });
                    self.path(pattern)
                }
                "EXPR" | "VALUE" if !pattern.is_empty() => match Self::words(pattern) {
                    Some(words) => self.pick(words).into(),
                    None if self.one_in(2) => self.pick(&["0", "1", "2", "4"]).into(),
                    None => self.number(1),
                },
                "COMMAND" => self.command(),
                "SECONDS" => self.pick(&["0", "60", "90000"]).into(),
                "N" if verb == "repeat" => format!("(min(3, {}))", self.amount()),
                "N" | "BOUND" | "VALUE" | "AMOUNT" | "LEVEL" | "BIT" | "NEED" | "MONEY" | "REP" => {
                    self.amount()
                }
                _ => panic!("random worlds cannot fill in {param} of `{usage}` yet"),
            });
        }
        words.join(" ")
    }

    fn hook(&mut self, most: usize) -> Vec<Value> {
        let line = |this: &mut Self| match this.below(25) {
            0 => json!(format!("expect {}", this.condition(0))),
            1..4 => {
                json!({ "if": if this.one_in(5) { "random(0, 1) == 1".into() } else { this.condition(0) }, "then": this.hook(2), "else": this.hook(1) })
            }
            4..6 => {
                json!({ "pick": [{ "weight": this.pick(&["2", "var[n0]"]), "apply": this.hook(2) }, { "apply": this.hook(1) }] })
            }
            _ => json!(this.command()),
        };
        (0..self.below(most + 1)).map(|_| line(self)).collect()
    }

    /// `costs` or `gives`.
    fn amounts(&mut self, amounts: &[&str]) -> Value {
        let patterns = ["var[ID]", "P.var[ID]", "P.xp", "self.money"];
        let pattern = self.pick(&patterns);
        if self.one_in(3) { json!({ self.path(pattern): self.pick(amounts) }) } else { json!({}) }
    }

    fn terms(&mut self) -> Value {
        json!({ "costs": self.amounts(&["1", "value[v0]", "var[n1]"]), "gives": self.amounts(&["2", "random(0, 2)", "var[n0] / 2"]) })
    }

    fn action(&mut self) -> Value {
        merged(
            self.terms(),
            json!({ "weight": self.one_in(8).then_some("var[bounded]"), "requires": self.requires(), "apply": ([self.hook(2), vec![json!(self.command())]].concat()) }),
        )
    }

    fn trigger(&mut self) -> Value {
        let on = self.pick(&[Some("start"), Some("morning"), Some("level"), None, None]);
        self.has_me = on == Some("level") || self.one_in(3);
        let trigger = json!({
            "on": on, "when": on.is_none().then(|| self.condition(0)), "per_profile": self.has_me, "once": self.one_in(3),
            "requires": self.requires(), "apply": self.hook(2),
        });
        self.has_me = false;
        trigger
    }

    fn requires(&mut self) -> Value {
        if self.one_in(2) { json!({}) } else { json!({ "gate": self.condition(1) }) }
    }

    fn each(&mut self, ids: &[&str], mut entry: impl FnMut(&mut Self, &str) -> Value) -> Vec<Value> {
        ids.iter().map(|id| merged(json!({ "id": id }), entry(self, id))).collect()
    }

    fn work(&mut self) -> Value {
        let deed = self.pick(DEEDS);
        let (kind, param) = deed.split_once(':').map_or((deed, None), |(kind, param)| (kind, Some(param)));
        json!({ "kind": kind, "param": param })
    }

    fn offer(&mut self) -> Value {
        let goods = match self.below(4) {
            0 => {
                json!({ "kind": "skill", "training": self.pick(TRAININGS), "target": self.pick(&[1, 2, 4]) })
            }
            1 => {
                json!({ "kind": "attribute", "attribute": self.pick(ATTRIBUTES), "target": 11 + self.below(2) })
            }
            2 => {
                json!({ "kind": "trait", "trait": "bold", "cost": self.pick(&["2", "me.level", "2 - var[n0]"]) })
            }
            _ => json!({ "kind": "remove-trait", "trait": "shy", "cost": 1 + self.below(3) }),
        };
        merged(
            goods,
            json!({
                "profile": self.pick(&PROFILES[..2]), "unlocked": !self.one_in(3), "needs_downtime": self.one_in(3),
                "reopens": CHALLENGES[..self.below(2)], "requires": self.requires(), "apply": self.hook(1),
            }),
        )
    }

    fn job(&mut self, id: &str) -> Value {
        let others: Vec<_> = JOBS.iter().filter(|it| **it != id).collect();
        let after = self.pick(&[0, 0, 0, 1, 2]);
        let objectives = json!([merged(self.work(), json!({ "id": "counted", "need": 2 })), { "id": "true", "holds": self.condition(0) }, { "id": "played", "costs": self.amounts(&["1"]) }]);
        let work = if id == "j2" {
            json!({ "objectives": objectives, "objectives_need": 1 + self.below(3), "in_order": self.one_in(2) })
        } else if self.one_in(4) {
            json!({})
        } else {
            merged(self.work(), json!({ "need": 1 + self.below(3) }))
        };
        merged(
            work,
            json!({
                "deadline": self.one_in(4).then_some(2), "cooldown": self.one_in(3).then(|| self.pick(&["0", "1", "var[bounded]"])),
            "fails_when": self.one_in(5).then(|| self.condition(0)),
            "money": self.pick(&["1", "3", "day / 2 + var[n0]"]), "rep": self.below(3), "minrep": self.one_in(4).then_some(2), "minstage": usize::from(self.one_in(5)),
                "after": others[..after], "after_need": (after == 2).then_some(1), "excludes": others[..usize::from(self.one_in(6))],
            "scope": self.pick(SCOPES), "group": "g0", "requires": self.requires(), "apply": self.hook(2),
            }),
        )
    }

    fn perk(&mut self, id: &str) -> Value {
        let others: Vec<_> = PERKS.iter().filter(|it| **it != id).collect();
        let after = if id == "p0" { 0 } else { self.below(3) };
        json!({
            "ranks": 1 + self.below(3), "for": self.one_in(4).then_some(["ann", "imp"]), "group": (id != "p2").then_some("tree"),
            "points": self.pick(&[&json!(0), &json!(1), &json!("rank"), &json!("var[bounded]")]), "costs": self.amounts(&["1", "rank", "var[n1]"]),
            "after": others[..after], "after_need": (after == 2).then_some(1), "excludes": others[2 - usize::from(self.one_in(4))..],
            "adds": if self.one_in(2) { json!({ "mine": self.pick(&["rank", "-0.5", "var[n0]"]) }) } else { json!({}) },
            "requires": self.requires(), "apply": self.hook(1),
        })
    }

    fn board(&mut self) -> Value {
        let template = |this: &mut Self| {
            merged(
                this.work(),
                json!({
                    "need": [1, 1 + this.below(3)], "weight": 1 + this.below(2), "money": this.pick(&["2", "3 * need", "need / 2 + day"]),
                    "rep": this.below(2), "requires": this.requires(),
                }),
            )
        };
        let posts: Vec<_> = (0..1 + self.below(2)).map(|_| template(self)).collect();
        json!({
            "slots": 1 + self.below(2), "keep": 1 + self.below(2), "auto": self.one_in(3), "refill": self.one_in(2),
            "scope": self.pick(SCOPES), "posts": posts, "apply": self.hook(1),
        })
    }

    fn content(&mut self) -> String {
        (self.has_me, self.is_in_hook) = (true, true);
        let personal_action = merged(
            self.action(),
            json!({ "id": "personal", "per_profile": true, "for": self.one_in(3).then_some(["ann", "imp"]) }),
        );
        let personal = json!({
            "milestones": self.each(MILESTONES, |this, _| json!({
                "points": 1 + this.below(4), "receipts": PROFILES[..1 + this.below(3)], "requires": this.requires(), "apply": this.hook(2),
            })),
            "offers": self.each(OFFERS, |this, _| this.offer()),
            "perks": self.each(PERKS, Self::perk),
            "challenges": [
                { "id": "c0", "training": self.pick(TRAININGS), "apply": self.hook(2) },
                { "id": "c1", "attribute": self.pick(ATTRIBUTES), "modifier": self.pick(&[-8, 0, 2]), "apply": self.hook(1) },
            ],
        });
        self.has_me = false;
        let evidence = |this: &mut Self| if this.one_in(3) { this.number(1) } else { this.path("var[ID]") };
        let curves = self.one_in(2);
        let mut actions = self.each(ACTIONS, |this, _| this.action());
        actions.extend([personal_action, merged(self.action(), json!({ "id": "helper", "helper": true }))]);
        let content = json!({
            "seed": self.below(99),
            "vars": [
                { "id": "n0", "start": 0 }, { "id": "n1", "start": self.below(2) }, { "id": "n2", "start": 0, "group": "things" },
                { "id": "bounded", "start": 1, "min": 0, "max": 2 + self.below(3), "group": "things" },
                { "id": "fraction", "start": 0.5, "fractional": true, "min": self.one_in(2).then_some(-1.5) },
                { "id": "sky", "start": "sun", "words": ["sun", "rain"] },
                { "id": "own", "start": 2, "max": 5, "per_profile": true },
            ],
            "tables": [{ "id": "t0", "rows": [1, 2.5, 4] }],
            "values": [{ "id": "v0", "is": 1.5 }, { "id": "v1", "is": self.number(1) }, { "id": "mine", "is": format!("me.level + {}", self.number(1)) }],
            "attributes": [
                { "id": "body", "default": 10, "price": 2, "capacity": "hp" },
                { "id": "mind", "default": 10, "price": 3, "capacity": "energy" },
                { "id": "wit", "follows": "mind", "price": 1 },
            ],
            "trainings": [{ "id": "row", "attribute": "body", "default_penalty": -4 }, { "id": "heal", "attribute": "wit", "difficulty": 2 }],
            "traits": [{ "id": "bold", "modifiers": { "row": 2 } }, { "id": "shy", "limitation": true, "modifiers": { "heal": -1 } }],
            "profiles": self.each(PROFILES, |this, id| {
                let bank = this.below(7);
                json!({ "npc": id == "imp", "training": { "row": 0, "heal": 0 }, "traits": ["shy"], "earned": bank, "unspent": bank, "downtime": this.one_in(2) })
            }),
            "skills": {
                "learnable": { "fight": ["sword"], "craft": ["rope"] }, "improve_chance": (!curves).then(|| json!({ "floor": 30, "ceiling": 60 })),
                "chance": curves.then_some("40 + 9 * raw + me.var[own]"), "cap": curves.then_some("2 * level + var[n1]"),
                "default_gain": 0.9, "cap_factor": (!curves).then_some(3), "npc_multiplier": 2,
            },
            "levels": {
                "base_tnl": (!curves).then_some(3), "tnl_rate": (!curves).then_some(1.5),
                "tnl": curves.then_some("at(table[t0], level) + var[bounded]"),
                "auto_level": self.pick(&["off", "once", "repeat"]),
                "overlevel_threshold": 5, "overlevel_punish": 0.05, "underlevel_threshold": 0, "underlevel_bonus": 0.05,
            },
            "deeds": [
                { "id": "fish", "evidence": { "*": evidence(self) } },
                { "id": "wood", "params": ["oak"], "evidence": if self.one_in(2) { json!({ "oak": evidence(self) }) } else { json!({}) } },
            ],
            "jobs": self.each(JOBS, |this, id| merged(this.job(id), this.terms())),
            "boards": self.each(BOARDS, |this, _| this.board()),
            "actions": actions,
            "triggers": self.each(&["t0", "t1", "t2"], |this, _| this.trigger()),
            "invariants": [{ "id": "i0", "holds": self.condition(1) }],
        });
        self.is_in_hook = false;
        serde_json::to_string_pretty(&merged(personal, content)).unwrap()
    }

    /// The text of a content file that `start` takes, with what it gave. A few are refused, such as those with a ring of gates.
    pub fn start<T, E: std::fmt::Display>(&mut self, start: impl Fn(&str) -> Result<T, E>) -> (String, T) {
        let mut refusal = String::new();
        for _ in 0..60 {
            let content = self.content();
            match start(&content) {
                Ok(started) => return (content, started),
                Err(error) => refusal = error.to_string(),
            }
        }
        panic!("no random world starts: {refusal}");
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
