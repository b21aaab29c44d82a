//! Plays random worlds, and compares what really happens with what was declared.

use super::{Declaration, Declarations, Touched};
use crate::content::{Content, Op, Path, recorded};
use crate::engine::Silent;
use crate::language::Stored;
use crate::test_worlds::{TestWorld, check_worlds, first_failure};

/// Where the dice stand, and caches: no rule's result depends on them, so none declares them.
fn is_bookkeeping(path: Path) -> bool {
    let is_cache = matches!(
        path.field,
        Stored::Unsettled | Stored::StrayPosts | Stored::Announced | Stored::Broken | Stored::ActiveJobs
    );
    is_cache
        || matches!(path.field, Stored::Seed | Stored::Dice | Stored::Draws | Stored::Held | Stored::HeldFor)
}

fn check_access(
    content: &Content,
    touched: &Touched,
    reads: &[Path],
    writes: impl Iterator<Item = Path>,
) -> Result<(), String> {
    let undeclared = |verb, path| Err(format!("{verb} {} undeclared", content.display_path(path)));
    if let Some(path) = writes.filter(|&path| !is_bookkeeping(path)).find(|&path| !touched.may_write(path)) {
        return undeclared("writes", path);
    }
    let read = reads.iter().copied().find(|&path| !is_bookkeeping(path) && !touched.may_read(path));
    read.map_or(Ok(()), |path| undeclared("reads", path))
}

/// Runs each command without the settling after it, as in a hook. `tamper` may spoil its declaration.
fn commands_keep_to(world: &mut TestWorld, tamper: fn(&mut Declaration)) -> Result<(), String> {
    for (text, op) in world.script(60) {
        let declarations = Declarations::new(&world.content, world.engine.view()).including(&op);
        let mut declared = declarations.command(&op);
        tamper(&mut declared);
        let (touched, mut engine, mut ending) =
            (declarations.touched(vec![declared]), world.engine.clone(), None);
        let reads = recorded::reads(|| {
            ending = Some(engine.transact(Silent, |step| {
                step.hook_depth = 1;
                step.perform(&op)
            }));
        });
        // A fault's message reads more, to say what went wrong.
        if ending.is_some_and(|ending| ending.fault.is_none()) {
            check_access(&world.content, &touched, &reads, engine.written())
                .map_err(|why| format!("`{text}` {why}"))?;
        }
        world.engine.run(&op, Silent);
    }
    Ok(())
}

#[test]
fn commands_read_and_write_only_what_they_declare() {
    check_worlds(150, |world| commands_keep_to(world, |_| {}));
}

#[test]
fn a_planted_wrong_declaration_is_found() {
    let forget_a_read: fn(&mut Declaration) = |it| it.parts.iter_mut().for_each(|part| _ = part.reads.pop());
    let forget_a_write: fn(&mut Declaration) =
        |it| it.parts.iter_mut().for_each(|part| _ = part.writes.pop());
    for (tamper, complaint) in [(forget_a_read, " reads "), (forget_a_write, " undeclared")] {
        let (failure, _) = first_failure(10, |world| commands_keep_to(world, tamper)).unwrap();
        assert!(failure.contains(complaint), "{failure}");
    }
}

#[test]
fn settling_reads_and_writes_only_what_it_declares() {
    check_worlds(100, |world| {
        for (text, op) in world.script(40) {
            let mut unsettled = world.engine.clone();
            unsettled.transact(Silent, |step| step.perform(&op));
            for &watcher in world.content.watchers.all() {
                let declarations = Declarations::new(&world.content, unsettled.view());
                let touched = declarations.touched(
                    declarations.settling(watcher).into_iter().map(|key| declarations.rule(key)).collect(),
                );
                let (mut engine, mut is_whole) = (unsettled.clone(), false);
                let reads = recorded::reads(|| {
                    let ending = engine.transact(Silent, |step| {
                        if step.would_move(watcher)? {
                            step.set_moving(watcher)?;
                        }
                        Ok(crate::engine::Outcome::RESOLVED)
                    });
                    is_whole = ending.fault.is_none();
                });
                if is_whole {
                    check_access(&world.content, &touched, &reads, engine.written())
                        .map_err(|why| format!("after `{text}`, {watcher:?} {why}"))?;
                }
            }
            world.engine.run(&op, Silent);
        }
        Ok(())
    });
}

#[test]
fn derived_values_read_only_their_declared_inputs() {
    check_worlds(60, |world| {
        for (_, op) in world.script(20) {
            world.engine.run(&op, Silent);
            for path in world.paths().into_iter().filter(|path| path.stored().is_none()) {
                let mut inputs = Vec::new();
                world.content.inputs(path, &mut inputs);
                let reads = recorded::reads(|| _ = world.engine.view().read(path));
                if let Some(&read) = reads.iter().find(|read| !inputs.contains(read)) {
                    let [path, read] = [path, read.into()].map(|it| world.content.display_path(it));
                    return Err(format!("{path} reads {read} undeclared"));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn a_step_that_is_not_resolved_changes_nothing() {
    let (mut steps, mut resolved) = (0, 0);
    check_worlds(150, |world| {
        for (text, op) in world.script(60) {
            let before = world.engine.state().clone();
            let ending = world.engine.run(&op, Silent);
            (steps, resolved) = (steps + 1, resolved + usize::from(ending.outcome.is_resolved()));
            if !ending.outcome.is_resolved() && *world.engine.state() != before {
                return Err(format!("`{text}` is {}, yet changes the state", ending.outcome));
            }
        }
        Ok(())
    });
    // Worlds in which little goes through would test little.
    assert!(resolved * 3 > steps, "{resolved} of {steps}");
}

/// A watcher that is not woken shows as a difference from an engine that looks at everything each time.
#[test]
fn waking_only_the_readers_of_a_write_misses_nothing() {
    check_worlds(150, |world| {
        for (text, op) in world.script(60).into_iter().filter(|(_, op)| !matches!(op, Op::Repeat(..))) {
            let mut thorough = world.engine.clone();
            thorough.writes.state.cells.put(Stored::Unsettled.into(), 1);
            let (ending, other) = (world.engine.run(&op, Silent), thorough.run(&op, Silent));
            let differences = world.engine.state().cells.differences(&thorough.state().cells);
            if let Some(&path) = differences
                .iter()
                .find(|path| ending.outcome.is_resolved() && path.field != Stored::Unsettled)
            {
                return Err(format!(
                    "after `{text}`, {} is stale; the other is {}",
                    world.content.display_path(path),
                    other.describe(&world.content)
                ));
            }
        }
        Ok(())
    });
}

/// The preview is made on other dice than the world's, and is then checked on several seeds.
#[test]
fn whatever_a_preview_calls_certain_happens() {
    let (mut certain_despite_dice, mut uncertain_endings) = (0, 0);
    check_worlds(150, |world| {
        for (text, op) in world.script(50) {
            let Some(preview) = world.engine.preview(&op) else { continue };
            certain_despite_dice += if preview.rolls { preview.certain.len() } else { 0 };
            uncertain_endings += usize::from(preview.ending.is_none());
            for seed in 0..if preview.rolls { 6 } else { 1 } {
                let mut engine = world.engine.clone();
                if preview.rolls {
                    engine.writes.state.cells.put(Stored::Seed.into(), 100 + seed);
                }
                let ending = engine.run(&op, Silent);
                if preview
                    .ending
                    .as_ref()
                    .is_some_and(|certain| certain.outcome.status != ending.outcome.status)
                {
                    return Err(format!(
                        "`{text}` ends as {}, not as {:?}",
                        ending.describe(&world.content),
                        preview.ending
                    ));
                }
                let changes = engine.changes();
                let missing = preview
                    .certain
                    .iter()
                    .filter(|it| it.at.is_none_or(|path| path.field != Stored::Seed))
                    .find(|certain| !changes.contains(certain));
                if let Some(change) = missing.filter(|_| ending.fault.is_none()) {
                    return Err(format!("`{text}` does not give {change}"));
                }
            }
            world.engine.run(&op, Silent);
        }
        Ok(())
    });
    assert!(
        certain_despite_dice > 500 && uncertain_endings > 0,
        "{certain_despite_dice}, {uncertain_endings}"
    );
}
