// Matches XSD patterns in one pass over the value. RegExp backtracks, so a hostile value could make it hang.
// The automaton is built as values need it, which also makes repeat counts in the thousands cost nothing up front.
import { parsePattern, type Term } from "./pattern-syntax.js";

/** What is left to match: a term, of which `done` parts or repeats are behind us, and then the rest. */
interface Position {
  readonly id: number;
  readonly term: Term;
  readonly done: number;
  readonly rest: Position | undefined;
}

interface State {
  /** Those that wait for a character. */
  readonly positions: readonly Position[];
  readonly accepts: boolean;
  readonly next: (State | undefined)[];
}

// Past these sizes what was learnt is dropped, so that memory stays bounded.
const MOST_REMEMBERED = 50_000;
const MOST_PATTERNS = 5000;
// Nested counts can make every character cost thousands of steps. Real values need a few hundred in all.
const MOST_STEPS = 1_000_000;

const automata = new Map<string, Automaton>();

/** Whether all of `text` matches. Throws a SyntaxError for a bad pattern, and a RangeError if the work is too much. */
export function matchesPattern(regex: string, text: string): boolean {
  if (automata.size > MOST_PATTERNS) automata.clear();
  return automata.getOrInsertComputed(regex, automatonOf).matches(text);
}

function automatonOf(regex: string): Automaton {
  return new Automaton(parsePattern(regex));
}

class Automaton {
  private readonly positions = new Map<Term, Map<string, Position>>();
  private readonly states = new Map<string, State>();
  private start: State | undefined;
  private remembered = 0;
  private lastId = 0;
  private steps = 0;

  constructor(private readonly pattern: Term) {}

  matches(text: string): boolean {
    this.steps = 0;
    let state = (this.start ??= this.stateFrom([this.position(this.pattern, 0, undefined)]));
    for (let at = 0; at < text.length; at++) {
      if (!state.positions.length) return false;
      const code = text.codePointAt(at) ?? 0;
      if (code > 0xffff) at++;
      state = state.next[code] ?? this.advance(state, code);
    }
    return state.accepts;
  }

  private advance(state: State, code: number): State {
    if (++this.remembered > MOST_REMEMBERED) {
      this.positions.clear();
      this.states.clear();
      this.start = undefined;
      this.remembered = 0;
    }
    const character = String.fromCodePoint(code);
    const matched = state.positions.filter(({ term }) => term.kind === "character" && term.set.test(character));
    return (state.next[code] = this.stateFrom(matched.map(({ rest }) => rest)));
  }

  /** Follows every move that reads no character. */
  private stateFrom(starts: readonly (Position | undefined)[]): State {
    const reached = new Set(starts);
    const positions: Position[] = [];
    for (const position of reached) {
      if (position?.term.kind === "character") positions.push(position);
      else if (position) for (const next of this.moves(position)) reached.add(next);
      if (++this.steps > MOST_STEPS) throw new RangeError("the match would take too long");
    }
    const accepts = reached.has(undefined);
    const ids = positions.map(({ id }) => id).sort((a, b) => a - b);
    return this.states.getOrInsertComputed(`${accepts} ${ids.join()}`, () => ({ positions, accepts, next: [] }));
  }

  private moves({ term, done, rest }: Position): (Position | undefined)[] {
    if (term.kind === "character") return [];
    if (term.kind === "repeat") {
      // Once an endless repeat has its minimum, further rounds need no counting.
      const count = term.max === Infinity ? Math.min(done + 1, term.min) : done + 1;
      const again = done < term.max ? [this.position(term.term, 0, this.position(term, count, rest))] : [];
      return done >= term.min ? [...again, rest] : again;
    }
    if (term.kind === "either") return term.terms.map((branch) => this.position(branch, 0, rest));
    const part = term.terms[done];
    return [part ? this.position(part, 0, this.position(term, done + 1, rest)) : rest];
  }

  private position(term: Term, done: number, rest: Position | undefined): Position {
    const known = this.positions.getOrInsertComputed(term, () => new Map<string, Position>());
    return known.getOrInsertComputed(`${done} ${rest?.id}`, () => {
      this.remembered++;
      return { id: ++this.lastId, term, done, rest };
    });
  }
}
