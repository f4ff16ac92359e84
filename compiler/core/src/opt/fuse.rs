//! Recomputes affine regions in the cheapest way found.
//!
//! A region's outputs are the affine values that something else uses. They are laid side by side
//! in words, so that one look-up for each part of the input serves them all.

use std::collections::{BTreeMap, HashMap};

use super::affine::{Form, Forms};
use super::code::{Code, Step, common_uses, each_step, each_use};
use super::cost::{BYTE, LOOKUP, OPERATION, cost, table_bytes};
use super::graph::{Graph, Id, Node, Time, ZERO, bytes_for, width};
use super::synthesis::{Plan, Prices};
use crate::ir::Op;

/// Work that only a failure needs counts this many times less.
const RARITY: usize = 16;

/// How much a value is used from outside the affine regions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Never,
    /// Only as the detail of a failure, or on another rare path.
    Detail,
    /// Only as a check's condition or detail.
    Condition,
    Always,
}

/// Outputs side by side in one word.
struct Pack {
    /// Each output, the lowest bit that it can have, and the bits that it takes in the word.
    fields: Vec<(Id, u32, std::ops::Range<u32>)>,
    form: Form,
    rare: bool,
}

struct Fuser<'a> {
    graph: &'a mut Graph,
    forms: Forms,
    uses: Vec<Use>,
    /// The new node for each old one.
    map: Vec<Id>,
    /// The last region whose old code was found to hold each node.
    visited: Vec<Id>,
    /// Conditions that are look-ups, by their index. They can ride along in a table for it.
    riders: HashMap<Id, Vec<Id>>,
    /// How many look-ups each table had at first.
    lookups: Vec<usize>,
    /// The bytes that tables may still take.
    left: usize,
    /// How many of the graph's tables that takes into account.
    paid: usize,
}

/// Fuses what is worth fusing, while all tables come to at most `allowance` bytes.
pub(super) fn fuse(code: &mut Code, allowance: usize) {
    let live = code.sweep();
    let graph = &mut code.graph;
    let forms = Forms::new(graph, &live);
    let mut common = vec![false; graph.len()];
    common_uses(graph, &code.steps, &mut |id| common[id] = true);
    for &id in live.iter().rev() {
        if common[id] {
            let [a, b, c] = graph[id].node.operands();
            (common[a], common[b], common[c]) = (true, true, true);
        }
    }
    let mut uses = vec![Use::Never; graph.len()];
    let mut note =
        |id: Id, how: Use| uses[id] = uses[id].max(if common[id] { how } else { Use::Detail });
    each_step(&mut code.steps, &mut |step| match *step {
        Step::Check { condition, detail, .. } => {
            note(condition, Use::Condition);
            note(detail, Use::Detail);
        }
        Step::Store { index, value, .. } => {
            [index, value].into_iter().for_each(|id| note(id, Use::Always))
        }
        Step::If { condition: id, .. } | Step::For { count: id, .. } => note(id, Use::Always),
    });
    // A stage's outputs depend on no other output of it, so any of them can share a word.
    let mut stage_of = vec![0; graph.len()];
    let mut stages: Vec<[Vec<Id>; 2]> = Vec::new();
    for &id in &live {
        let inner = forms.inner[id];
        let mut stage = 0;
        for operand in graph[id].node.operands() {
            stage = stage.max(stage_of[operand] + (forms.inner[operand] && !inner) as usize);
            if !inner || !forms.inner[operand] {
                note(operand, if common[id] { Use::Always } else { Use::Detail });
            }
        }
        stage_of[id] = stage;
        stages.resize(stages.len().max(stage + 1), Default::default());
        stages[stage][inner as usize].push(id);
    }
    let mut riders: HashMap<_, Vec<_>> = HashMap::new();
    for &id in &live {
        if let (Node::Lookup(_, index), Use::Condition, false) =
            (graph[id].node, uses[id], forms.inner[id])
        {
            riders.entry(index).or_default().push(id);
        }
    }
    let mut lookups = vec![0; graph.tables.len()];
    for &id in &live {
        if let Node::Lookup(table, _) = graph[id].node {
            lookups[table] += 1;
        }
    }
    let left = allowance.saturating_sub(table_bytes(graph, &live));
    let (map, visited) = ((0..graph.len()).collect(), vec![ZERO; graph.len()]);
    let paid = graph.tables.len();
    let mut fuser = Fuser { graph, forms, uses, map, visited, riders, lookups, left, paid };
    for [sources, inner] in stages {
        for &id in sources.iter().chain(&inner) {
            fuser.map[id] = fuser.graph.remake(id, &fuser.map);
        }
        for region in fuser.regions(&inner) {
            fuser.region(region);
        }
    }
    each_use(&mut code.steps, &mut |id| *id = fuser.map[*id]);
}

fn sources(form: &Form) -> impl Iterator<Item = Id> {
    form.columns.chunk_by(|a, b| a.source() == b.source()).map(|columns| columns[0].source())
}

impl Fuser<'_> {
    /// The index of a source that is a look-up.
    fn index_of(&self, source: Id) -> Option<Id> {
        if let Node::Lookup(_, index) = self.graph[source].node { Some(index) } else { None }
    }

    /// The outputs among some nodes, in sets that share sources and can be computed at one time.
    fn regions(&self, inner: &[Id]) -> Vec<Vec<Id>> {
        let outputs: Vec<Id> =
            inner.iter().copied().filter(|&id| self.uses[id] != Use::Never).collect();
        let mut leaders: Vec<usize> = (0..outputs.len()).collect();
        let leader = |leaders: &mut [usize], mut at: usize| {
            while leaders[at] != at {
                (leaders[at], at) = (leaders[leaders[at]], leaders[at]);
            }
            at
        };
        let mut users: BTreeMap<(Time, Id), usize> = BTreeMap::new();
        for (at, &id) in outputs.iter().enumerate() {
            for source in sources(self.forms.get(id)) {
                let key = (self.graph[id].born, self.index_of(source).unwrap_or(source));
                let other = leader(&mut leaders, *users.entry(key).or_insert(at));
                let own = leader(&mut leaders, at);
                leaders[own.max(other)] = own.min(other);
            }
        }
        let mut regions = vec![Vec::new(); outputs.len()];
        for (at, &id) in outputs.iter().enumerate() {
            regions[leader(&mut leaders, at)].push(id);
        }
        regions.retain(|region| !region.is_empty());
        regions
    }

    /// The cost of the code that computes the outputs now, and the sources that it reaches.
    fn old_cost(&mut self, outputs: &[Id]) -> (usize, Vec<Id>) {
        let (mut total, mut reached) = (0, Vec::new());
        for &output in outputs {
            let rarity = if self.uses[output] == Use::Detail { RARITY } else { 1 };
            let mut pending = vec![output];
            while let Some(id) = pending.pop() {
                if id == ZERO || std::mem::replace(&mut self.visited[id], outputs[0]) == outputs[0]
                {
                    continue;
                }
                if self.forms.inner[id] {
                    total += cost(self.graph, id) / rarity;
                    pending.extend_from_slice(&self.graph[id].node.operands());
                } else {
                    reached.push(id);
                }
            }
        }
        (total, reached)
    }

    /// Lays outputs side by side, in order.
    fn packs(&mut self, outputs: &[Id]) -> Vec<Pack> {
        let mut packs: Vec<Pack> = Vec::new();
        for &id in outputs {
            let form = self.forms.need(self.graph, id);
            let low = form.ones.trailing_zeros() % 64;
            let count = width(form.ones) - low;
            let end = |pack: &Pack| pack.fields.last().map_or(0, |field| field.2.end);
            let room = packs.iter().position(|pack| end(pack) + count <= self.graph.target.word);
            let at = room.unwrap_or_else(|| {
                packs.push(Pack { fields: Vec::new(), form: Form::default(), rare: true });
                packs.len() - 1
            });
            let pack = &mut packs[at];
            let start = end(pack);
            pack.form = pack.form.xor(&form.map(|x| (x >> low).unbounded_shl(start)));
            pack.fields.push((id, low, start..start + count));
            pack.rare &= self.uses[id] == Use::Detail;
        }
        packs
    }

    fn alone(&self, id: Id) -> Pack {
        let (form, rare) = (self.forms.get(id).clone(), self.uses[id] == Use::Detail);
        Pack { fields: vec![(id, 0, 0..self.graph.target.word)], form, rare }
    }

    /// Whether an output is no more than a few fields put together.
    fn is_light(&self, id: Id) -> bool {
        let columns = &self.forms.get(id).columns;
        let runs = columns.chunk_by(|a, b| a.source() == b.source() && a.value << 1 == b.value);
        runs.count() <= 3 && columns.iter().all(|column| column.value.is_power_of_two())
    }

    fn region(&mut self, mut outputs: Vec<Id>) {
        outputs.sort_by_key(|&id| self.uses[id] == Use::Detail);
        if self.uses[outputs[0]] == Use::Detail {
            return;
        }
        let (old, reached) = self.old_cost(&outputs);
        let constant = self.forms.get(outputs[0]).columns.is_empty();
        let indexes: Vec<Id> = reached.iter().filter_map(|&id| self.index_of(id)).collect();
        if old <= 2 * OPERATION * outputs.len() && !constant && indexes.is_empty() {
            return;
        }
        let born = self.graph[outputs[0]].born;
        let mut riders: Vec<Id> =
            indexes.iter().filter_map(|index| self.riders.get(index)).flatten().copied().collect();
        riders.retain(|&id| self.graph[id].born == born);
        riders.sort_unstable();
        riders.dedup();

        // Each layout, whether it folds look-ups in, and what it saves elsewhere.
        let mut layouts = Vec::new();
        let (light, heavy): (Vec<Id>, Vec<Id>) = outputs.iter().partition(|&&id| self.is_light(id));
        if !light.is_empty() || heavy.len() == 1 {
            let mut packs =
                if let [id] = heavy[..] { vec![self.alone(id)] } else { self.packs(&heavy) };
            packs.extend(light.iter().map(|&id| self.alone(id)));
            layouts.push((packs, 0));
        }
        if outputs.len() > 1 {
            layouts.push((self.packs(&outputs), 0));
        }
        if !riders.is_empty() {
            let packs = self.packs(&[&outputs[..], &riders].concat());
            layouts.extend((packs.len() == 1).then_some((packs, riders.len())));
        }

        let mut byte = BYTE;
        // Past this price no table can win, so if nothing has fitted the old code stays.
        while byte <= old.max(OPERATION) {
            let mut best = (old, 0, None);
            for (packs, riding) in &layouts {
                for through in [false, true] {
                    if (through && indexes.is_empty()) || (!through && *riding > 0) {
                        continue;
                    }
                    let prices = Prices { lookups: &self.lookups, byte, through };
                    let plan = |pack: &Pack| Plan::new(self.graph, &pack.form, &self.map, prices);
                    let plans: Vec<Plan> = packs.iter().map(plan).collect();
                    let bytes: usize = plans.iter().map(|plan| plan.bytes).sum();
                    let time: usize =
                        packs.iter().zip(&plans).map(|(pack, plan)| self.time(pack, plan)).sum();
                    let saved = (usize::from(through) * indexes.len() + 2 * riding) * LOOKUP;
                    let total = (time + bytes * byte).saturating_sub(saved);
                    if total < best.0 {
                        best = (total, bytes, Some((packs, plans)));
                    }
                }
            }
            match best {
                (_, bytes, _) if bytes > self.left => byte *= 2,
                (.., Some((packs, plans))) => {
                    // What sharing saves is known only once the tables are made.
                    let words: Vec<Id> = plans.iter().map(|plan| plan.build(self.graph)).collect();
                    let added = self.graph.tables[self.paid..].iter();
                    let bytes = added.map(|table| table.entries.len() * bytes_for(table.max)).sum();
                    if let Some(left) = self.left.checked_sub(bytes) {
                        (self.left, self.paid) = (left, self.graph.tables.len());
                        return packs
                            .iter()
                            .zip(words)
                            .for_each(|(pack, word)| self.unpack(pack, word));
                    }
                    self.graph.disown_tables(self.paid);
                    self.paid = self.graph.tables.len();
                    byte *= 4;
                }
                _ => return,
            }
        }
    }

    /// The cost of making a word and taking its fields out.
    fn time(&self, pack: &Pack, plan: &Plan) -> usize {
        let extraction = |(id, low, bits): &(Id, u32, std::ops::Range<u32>)| match self.uses[*id] {
            Use::Always => usize::from(bits.start != *low) + usize::from(pack.fields.len() > 1),
            _ => 0,
        };
        let time = plan.time + pack.fields.iter().map(extraction).sum::<usize>() * OPERATION;
        if pack.rare { time / RARITY } else { time }
    }

    fn unpack(&mut self, pack: &Pack, word: Id) {
        // Or else a field would be taken from just the terms that reach it.
        let word = if pack.fields.len() > 1 { self.graph.opaque(word) } else { word };
        for (id, low, bits) in &pack.fields {
            let field = self.graph.field(word, bits.start, bits.end - bits.start);
            let value = self.graph.with(Op::Shl, field, (*low).into());
            self.map[*id] = self.graph.bound(value, self.graph[*id].min, self.graph[*id].max);
        }
    }
}
