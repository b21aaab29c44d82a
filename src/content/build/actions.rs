//! Checks and builds actions and triggers.

use super::Builder;
use crate::content::format::records;
use crate::content::format::scalars::Names;
use crate::content::format::shape::{At, Given};
use crate::content::{
    Action, ActionDefinition, Content, Context, Id, Moment, PathRef, Profile, Resolver, Subjects, Trigger,
    TriggerCause, TriggerDefinition, rules,
};
use crate::language::Stored;

impl Builder<'_> {
    pub(super) fn actions(&mut self, content: &mut Content) {
        let players = self.players();
        content.actions =
            self.each(|file| &file.actions, |builder, id, action| builder.action(id, action, &players));
        content.triggers =
            self.each(|file| &file.triggers, |builder, id, trigger| builder.trigger(id, trigger, &players));
    }

    pub(super) fn players(&self) -> Subjects {
        let is_player =
            |(_, profile): &(Id<Profile>, &At<records::Profile>)| profile.npc.cloned() != Some(true);
        Subjects(Some(
            self.catalog
                .ids()
                .zip(self.all(|file| &file.profiles))
                .filter(is_player)
                .map(|(id, _)| id)
                .collect(),
        ))
    }

    /// Whom an entry is for, and so whether it may use `me`.
    pub(super) fn subjects(
        &mut self,
        listed: &Given<Names>,
        is_per_profile: bool,
        players: &Subjects,
    ) -> (Subjects, Context) {
        match (listed.is_absent(), is_per_profile) {
            (true, false) => (Subjects(None), Context::Game),
            (true, true) => (players.clone(), Context::Profile),
            (false, _) => {
                let mut profiles = self.distinct_ids(listed);
                profiles.sort_unstable();
                (Subjects(Some(profiles.into())), Context::Profile)
            }
        }
    }

    fn action(&mut self, id: Id<Action>, action: &records::Action, players: &Subjects) -> ActionDefinition {
        let (subjects, context) =
            self.subjects(&action.r#for, action.per_profile.cloned() == Some(true), players);
        let (authored, terms) = (
            self.authored(id, &action.requires, &action.apply, context),
            self.terms(id, [&action.costs, &action.gives], context),
        );
        ActionDefinition {
            weight: self.quantity(&action.weight, 1, context),
            rule: rules::action(&subjects, authored, terms),
            subjects,
        }
    }

    fn trigger(
        &mut self,
        id: Id<Trigger>,
        trigger: &At<records::Trigger>,
        players: &Subjects,
    ) -> TriggerDefinition {
        self.one_of_two(trigger.place, ("on", &trigger.on), ("when", &trigger.when));
        let is_per_profile =
            trigger.per_profile.cloned() == Some(true) || trigger.on.chosen() == Some(Moment::Level);
        let (subjects, context) = self.subjects(&trigger.r#for, is_per_profile, players);
        let condition =
            trigger.when.get().and_then(|text| self.expression(text, context, Resolver::condition));
        let fired = if subjects.0.is_some() {
            id.mine(Stored::FiredFor)
        } else {
            PathRef::from(id.at(Stored::Fired))
        };
        let authored = self.authored(id, &trigger.requires, &trigger.apply, context);
        TriggerDefinition {
            cause: condition
                .map_or(TriggerCause::On(trigger.on.chosen().unwrap_or(Moment::Start)), TriggerCause::When),
            subjects,
            rule: rules::trigger((trigger.once.cloned() == Some(true)).then_some(fired), authored),
        }
    }
}
