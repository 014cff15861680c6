// Labels such as SPEAKER_00 name a voice within one conversation. Taken as people, they would corrupt every trial.

const NUMBERED =
  /^(?:(?:(?:unknown |unidentified )?speaker|spkr?|voice|channel|ch|participant|person|guest|sprecher(?:in)?|locuteur|intervenant|hablante|orador|parlante|spreker|спикер|说话人|說話人|发言人|話者|화자|locutor|teilnehmer(?:in)?|talare|mówca|konuşmacı|pembicara|говорящий|讲话人|發言者|スピーカー|참석자|attendee|talker|tier|male|female|(?:fe)?male speaker|(?:wo)?man|call-in user|speaker[\s_]speaker)(?:(?:[\s_#:-]{0,3}| no\.? ?)\d{1,3}|[\s_-](?:[a-z]|one|two|three|four|five|six))|[a-z]|[spmfb]?\d{1,2})$/iu;
const BARE = /^(?:[a-z]|[spmfb]?\d+)$/i;
const ROLE =
  /^(agent|customer|client|caller|callee|operator|interviewer|interviewee|respondent|moderator|host|doctor|patient|therapist|teacher|student)(?:[\s_-]?\d|[\s_-][a-z])?$/i;
const OTHER_ROLES = String.raw`facilitator researcher investigator experimenter informant subject child mother father parent
  caregiver adult nurse clinician physician provider counsell?or tutor instructor lecturer learner examiner coach coachee
  mentor mentee narrator announcer audience(?:\smember)? presenter panell?ist co-?host reporter journalist interpreter
  chair(?:man|woman|person)? witness the\s(?:court|witness|chair(?:man|woman)?) judge officer representative
  (?:sales\s)?rep salesperson seller buyer prospect advis[eo]r analyst receptionist dispatcher call\s?taker recruiter
  candidate applicant user assistant bot human male female (?:fe)?male\s(?:speaker|voice) question answer int resp dr pt
  interviewerin moderatorin befragter? entrevistadora? entrevistad[oa] enquêt(?:eur|rice|ée?) intervieweur interviewée?
  intervistat(?:ore|o) интервьюер респондент 主持人 客服 客户 访谈者 受访者 司会 インタビュアー`;
const OTHER_ROLE = new RegExp(String.raw`^(?:${OTHER_ROLES.replace(/\s+/g, '|')})(?:\s\d)?$`, 'iu');
/** Transcribers give a role its code at first: "Interviewer (I)". */
const OWN_CODE = / \([A-Z]{1,3}\d?\)$/;
/** The codes of TalkBank and of interview transcripts. */
const ROLE_CODE =
  /^(?:PAR|INV|CHI|MOT|FAT|BRO|SIS|GRA|GRM|GRF|ADU|OBS|EXP|TEA|STU|SUB|DOC|PAT|THE|THR|CLI|CLN|NUR|MOD|FAC|INT|INF|RES|RESP|SPK|OTH|UNK|AGT|CUS|CUST|IV|IE|IR|DR|PT)[_-]?\d?$|^[IR]\d$/;
/** Teams numbers the voices in a meeting room: "Room 4 (Speaker 1)". */
const ROOM_VOICE = /\(speaker \d{1,2}\)$/i;
const ANONYMOUS =
  /^(?:(?:unknown|unidentified)(?:[\s_](?:speaker|voice|male|female|man|woman)){0,2}|speaker(?:[\s_]unknown)?|participant|guest|anonymous|me|you|them|others|everyone|multiple speakers|mic(?:rophone)?|system(?: audio)?|(?:left|right) channel|man|woman|iphone|ipad|zoom user)$/i;

/** A label that numbers voices. A table may also number its speakers this way throughout. */
export function isNumbered(label: string): boolean {
  return NUMBERED.test(label) || ROOM_VOICE.test(label);
}

/** A number or a letter alone, which may as well be a person's id. */
export function isBare(label: string): boolean {
  return BARE.test(label);
}

/** A label that is never one person. */
export function isImpersonal(written: string): boolean {
  const label = written.endsWith(')') ? written.replace(OWN_CODE, '') : written;
  return ROLE.test(label) || ANONYMOUS.test(label) || OTHER_ROLE.test(label) || ROLE_CODE.test(label);
}

/** Where a file has a code such as PAR, its other codes are of the same kind. */
export function codesAmong(labels: readonly string[]): Set<string> {
  return new Set(
    labels.some((label) => ROLE_CODE.test(label))
      ? labels.filter((label) => /^[A-Z][A-Z\d]{1,3}$/.test(label))
      : [],
  );
}

/** whisper.cpp's label for speech that it cannot place. */
export function isUnknownVoice(label: string): boolean {
  return /^(?:speaker ?)?\?{1,3}$/i.test(label);
}

/** Whether a transcript's label, such as SPEAKER_00 or Agent, names a voice in that file only. */
export function isLocalLabel(label: string): boolean {
  return isNumbered(label) || isImpersonal(label);
}

export function roleIn(label: string): string | undefined {
  return ROLE.exec(label)?.[1].toLowerCase();
}

/** Watches the numbered speakers of tables, to tell whether the numbering starts afresh in each conversation. */
export class NumberingSurvey {
  readonly #labelsIn = new Map<string, string[]>();
  #numbered = 0;
  #others = 0;
  #areTranscripts = true;

  /** `isTranscript` says that the scope is a whole file of turns. */
  add(scope: string, label: string, numbered: boolean, isTranscript: boolean): void {
    this.#areTranscripts &&= isTranscript;
    if (!numbered) {
      this.#others++;
      return;
    }
    this.#numbered++;
    const labels = this.#labelsIn.get(scope);
    if (!labels) this.#labelsIn.set(scope, [label]);
    else if (!labels.includes(label)) labels.push(label);
  }

  get example(): string | undefined {
    return this.#labelsIn.values().next().value?.[0];
  }

  /** It does if one conversation uses every label there is, or if one label is in nearly every conversation. */
  startsAfresh(): boolean {
    const scopes = new Map<string, number>();
    let fullest = 0;
    for (const labels of this.#labelsIn.values()) {
      fullest = Math.max(fullest, labels.length);
      for (const label of labels) scopes.set(label, (scopes.get(label) ?? 0) + 1);
    }
    if (this.#labelsIn.size < 2) return this.#areTranscripts && this.#numbered > this.#others;
    // Among ids such as 1204 and 377, a 7 is an id too.
    if (this.#others > this.#numbered && [...scopes.keys()].every(isBare)) return false;
    return (
      scopes.size === fullest || [...scopes.values()].some((count) => count >= 0.9 * this.#labelsIn.size)
    );
  }
}
