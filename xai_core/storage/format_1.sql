-- Creates format 1. format_v1.py defines its JSON columns.

CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE profiles (id TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE cases (
    id TEXT PRIMARY KEY,
    profile TEXT NOT NULL REFERENCES profiles,
    seed INTEGER NOT NULL,
    text_hash TEXT NOT NULL,
    name TEXT,                        -- set if a user submitted the case outside any study
    true_labels TEXT NOT NULL DEFAULT '[]',
    entailments TEXT,                 -- null until it is classified
    evidence TEXT,                    -- null until it is explained
    text TEXT NOT NULL
);
CREATE INDEX cases_by_text ON cases (text_hash);
CREATE INDEX cases_named ON cases (name) WHERE name IS NOT NULL;
CREATE INDEX cases_explained ON cases (id) WHERE evidence IS NOT NULL;

CREATE TABLE studies (
    name TEXT PRIMARY KEY,
    plan TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT (random())  -- changes whenever the study's contents do
);

CREATE TABLE study_rows (
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    case_id TEXT REFERENCES cases,    -- null where there is a problem
    true_labels TEXT NOT NULL,
    listed_labels TEXT NOT NULL,      -- of every record in the source that has this text
    sampled INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    PRIMARY KEY (study, position)
) WITHOUT ROWID;
CREATE INDEX rows_by_case ON study_rows (case_id);
CREATE INDEX rows_sampled ON study_rows (study) WHERE sampled;

CREATE TRIGGER case_changed AFTER UPDATE OF entailments, evidence ON cases BEGIN
    UPDATE studies SET revision = random()
    WHERE name IN (SELECT study FROM study_rows WHERE case_id = new.id);
END;
CREATE TRIGGER row_changed AFTER UPDATE ON study_rows BEGIN
    UPDATE studies SET revision = random() WHERE name = new.study;
END;

CREATE TABLE log (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    case_id TEXT NOT NULL,
    action TEXT NOT NULL,
    label TEXT,
    digest TEXT NOT NULL,             -- of the salt and the contents
    chain TEXT NOT NULL               -- of the entry before, and of the columns above
);
CREATE INDEX log_by_case ON log (case_id);

CREATE TRIGGER log_is_not_changed BEFORE UPDATE ON log BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;
CREATE TRIGGER log_is_not_cut BEFORE DELETE ON log BEGIN
    SELECT RAISE(ABORT, 'the log is append-only');
END;

-- Separate from the log, so that the chain still verifies after an erasure.
CREATE TABLE log_contents (
    number INTEGER PRIMARY KEY REFERENCES log,
    salt TEXT NOT NULL,
    remarks TEXT NOT NULL,
    seen TEXT NOT NULL
);
