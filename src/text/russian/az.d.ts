/** The part of az that polyseme uses. Grammemes are OpenCorpora's. */
declare module 'az' {
  /** A grammeme that the form has is `true`; a category holds the form's grammeme of that kind. */
  export interface Tag {
    readonly [grammeme: string]: unknown;
    readonly POST?: string;
    readonly CAse?: string;
    readonly NMbr?: string;
    readonly PErs?: string;
    readonly TEns?: string;
    readonly MOod?: string;
    readonly VOic?: string;
    readonly INvl?: string;
    readonly ANim?: string;
  }

  /** One reading of a word: a form of one lexeme. */
  export interface Parse {
    readonly tag: Tag;
    readonly score: number;
    /** The name of the method that found it. */
    readonly parser?: string;
    /** How many forms the lexeme has. Form 0 is its lemma. */
    readonly formCnt?: number;
    inflect(formIndex: number): Parse | false;
    toString(): string;
  }

  export interface Morph {
    /** The readings of a word, likeliest first. */
    (word: string, config: { ignoreCase: boolean; stutter: number; parsers: string[] }): Parse[];
    init(done: (error: Error | null) => void): void;
  }

  const Az: { Morph: Morph };
  export default Az;
}
