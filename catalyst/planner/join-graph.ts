import { getOrCreate } from '../../core/collections.ts';
import type { Estimator, JoinKey } from '../cost/estimator.ts';
import { type Attribute, columnsIn, type Expression, isCall } from '../expressions/expression.ts';
import { mayHold, needsGuard } from '../expressions/guards.ts';
import { conjunctsOf, equatedColumns, predicate } from '../expressions/predicates.ts';
import { implied, isDeterministic } from '../expressions/properties.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { Join, keepsUnmatchedRight } from '../plans/nodes.ts';
import type { Group, Memo } from './memo.ts';

/** A set of relations, a bit each. */
export type Mask = number;

const MAX_RELATIONS = 30;

export const isReorderable = (plan: LogicalPlan): plan is Join =>
  plan instanceof Join && !keepsUnmatchedRight(plan.args.type) && isDeterministic(plan.args.condition);

/** The right side of a left, semi, anti or mark join. It can be joined to any set that has the relations it `needs`. */
export interface Attachment {
  readonly join: Join;
  readonly needs: Mask;
}

interface Member {
  readonly relation: number;
  readonly column: Attribute;
}

const lowestIndex = (mask: Mask): number => 31 - Math.clz32(mask & -mask);

export const isSingle = (mask: Mask): boolean => (mask & (mask - 1)) === 0;

const contains = (set: Mask, subset: Mask): boolean => (set & subset) === subset;

/** The relations under a tree of joins that may be done in any order, and the conditions between them. */
export class JoinGraph {
  readonly relations: Group[] = [];
  private readonly attachments = new Map<Mask, Attachment>();
  /** Columns that inner joins make equal. Any two of a class can join their relations. */
  private readonly classes: { members: Member[]; mask: Mask }[] = [];
  private readonly others: { condition: Expression; mask: Mask; selectivity: number }[] = [];
  private readonly owners = new Map<number, number>();
  private readonly rowCounts = new Map<Mask, number>();
  private readonly estimator: Estimator;
  private pending = 0;

  constructor(
    root: Join,
    private readonly memo: Memo,
  ) {
    this.estimator = memo.estimator;
    this.collect(root);
  }

  get all(): Mask {
    return 2 ** this.relations.length - 1;
  }

  attachment(side: Mask): Attachment | undefined {
    return this.attachments.get(side);
  }

  /** Whether the two can be joined at all; an attachment is always given as `right`. */
  canJoin(left: Mask, right: Mask): boolean {
    const attachment = this.attachments.get(right);
    return !this.attachments.has(left) && (!attachment || contains(left, attachment.needs));
  }

  /** Whether joining the two is more than a cross product. */
  isLinked(left: Mask, right: Mask): boolean {
    if (this.attachments.has(right)) return true;
    for (const { mask } of this.classes) if (mask & left && mask & right) return true;
    for (const { mask } of this.others) if (mask & left && mask & right && contains(left | right, mask)) return true;
    return false;
  }

  hasKeys(left: Mask, right: Mask): boolean {
    return this.attachments.has(right) || this.classes.some(({ mask }) => mask & left && mask & right);
  }

  /** The conditions that can first be checked once `left` and `right` are joined. */
  conditionsBetween(left: Mask, right: Mask): Expression[] {
    const equalities = this.classes.flatMap(({ members }) => {
      const [ours, theirs] = [left, right].map((side) => members.find(({ relation }) => side & (1 << relation)));
      return ours && theirs ? predicate('=', ours.column, theirs.column) : [];
    });
    const isNew = (mask: Mask): boolean =>
      contains(left | right, mask) && !contains(left, mask) && !contains(right, mask);
    return [...equalities, ...this.others.filter(({ mask }) => isNew(mask)).map(({ condition }) => condition)];
  }

  /** It does not depend on the order of the joins: relations are always added from the largest to the smallest. */
  rows(set: Mask): number {
    return getOrCreate(this.rowCounts, set, () => {
      if (isSingle(set)) return this.relations[lowestIndex(set)].rows;
      const last = this.lastAdded(set);
      const rest = set ^ (1 << last);
      const attachment = this.attachments.get(1 << last);
      const inputs = [this.rows(rest), this.relations[last].rows];
      let rows = attachment
        ? this.estimator.rowsGiven(attachment.join, inputs)
        : inputs[0] * inputs[1] * this.keySelectivity(last, rest);
      for (const { mask, selectivity } of this.others)
        if (mask & (1 << last) && contains(set, mask)) rows *= selectivity;
      return Math.max(rows, 1);
    });
  }

  width(set: Mask): number {
    let width = 0;
    for (let rest = set; rest; rest &= rest - 1) width += this.relations[lowestIndex(rest)].width;
    return width;
  }

  private lastAdded(set: Mask): number {
    let last = lowestIndex(set);
    const rank = (relation: number): number =>
      this.attachments.has(1 << relation) ? -relation : this.relations[relation].rows;
    for (let rest = set; rest; rest &= rest - 1) if (rank(lowestIndex(rest)) < rank(last)) last = lowestIndex(rest);
    return last;
  }

  private keySelectivity(relation: number, others: Mask): number {
    const keyOf = ({ relation, column }: Member): JoinKey => ({ column, rows: this.relations[relation].rows });
    const byPartner = new Map<number, [JoinKey, JoinKey][]>();
    for (const { members, mask } of this.classes) {
      if (!(mask & others && mask & (1 << relation))) continue;
      const own = members.find((member) => member.relation === relation) as Member;
      const partner = members
        .filter((member) => others & (1 << member.relation))
        .reduce((a, b) => (keyOf(b).rows > keyOf(a).rows ? b : a));
      getOrCreate(byPartner, partner.relation, () => []).push([keyOf(own), keyOf(partner)]);
    }
    return [...byPartner.values()].reduce((share, keys) => share * this.estimator.keySelectivity(keys), 1);
  }

  /** A hinted side stays one relation, so that its hint holds wherever it is joined. */
  private collectSide(join: Join, side: 0 | 1): Mask {
    const plan = join.children[side];
    const hasRoom = this.relations.length + this.pending + 2 <= MAX_RELATIONS;
    return isReorderable(plan) && hasRoom && !join.args.hints?.[side]
      ? this.collect(plan)
      : this.addRelation(join, side);
  }

  /** Adds the relations under `plan`, and gives their set. */
  private collect(plan: Join): Mask {
    this.pending++;
    const left = this.collectSide(plan, 0);
    this.pending--;
    if (plan.args.type === 'inner') {
      const both = left | this.collectSide(plan, 1);
      for (const conjunct of conjunctsOf(plan.args.condition)) this.addCondition(conjunct, both);
      return both;
    }
    const right = this.addRelation(plan, 1);
    if (plan.args.mark) this.owners.set(plan.args.mark.id, lowestIndex(right));
    this.attachments.set(right, { join: plan, needs: this.maskOf(plan.args.condition) & left || left & -left });
    return left | right;
  }

  private addRelation(join: Join, side: 0 | 1): Mask {
    const relation = this.relations.push(this.memo.inputOf(join, side)) - 1;
    for (const { id } of join.children[side].output) this.owners.set(id, relation);
    return 1 << relation;
  }

  private maskOf(expression: Expression): Mask {
    return columnsIn([expression]).reduce((mask, { id }) => mask | (1 << (this.owners.get(id) as number)), 0);
  }

  private addCondition(condition: Expression, within: Mask): void {
    const mask = this.maskOf(condition);
    const pair = equatedColumns(condition);
    if (pair && !isSingle(mask) && this.equate(pair)) return;
    const keys = equatedColumns(condition, true)?.map((column) => ({
      column,
      rows: this.estimator.profile(column).rows,
    }));
    const selectivity = keys
      ? this.estimator.keySelectivity([[keys[0], keys[1]]])
      : this.residualSelectivity(condition, mask);
    this.others.push({ condition, mask: isSingle(mask) ? within : mask, selectivity });
  }

  /** What a disjunction or a guarded condition implies for each relation has already filtered it, and must not count twice. */
  private residualSelectivity(condition: Expression, mask: Mask): number {
    if (isSingle(mask) && needsGuard(condition) && mayHold(condition)) return 1;
    const joined = this.relations.filter((_, relation) => isCall(condition, 'or') && mask & (1 << relation));
    const applied = joined.flatMap(({ plan }) => implied(condition, plan.outputIds) ?? []);
    return Math.min(
      this.estimator.selectivity([condition]) / Math.max(this.estimator.selectivity(applied), Number.MIN_VALUE),
      1,
    );
  }

  /** Merges the classes of two columns, unless that would put two columns of one relation in a class. */
  private equate(columns: readonly Attribute[]): boolean {
    const [a, b] = columns.map((column) => {
      const relation = this.owners.get(column.id) as number;
      const existing = this.classes.find(({ members }) => members.some((member) => member.column.id === column.id));
      return existing ?? { members: [{ relation, column }], mask: 1 << relation };
    });
    if (a === b) return true;
    if (a.mask & b.mask) return false;
    const untouched = this.classes.filter((each) => each !== a && each !== b);
    this.classes.splice(0, this.classes.length, ...untouched, {
      members: [...a.members, ...b.members],
      mask: a.mask | b.mask,
    });
    return true;
  }
}
