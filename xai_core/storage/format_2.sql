-- Upgrades format 1 to format 2.

-- A key is the hash of an erased text, or the ID of one of its cases.
CREATE TABLE tombstones (key TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO tombstones
SELECT DISTINCT case_id FROM log WHERE action = 'erase' AND case_id NOT IN (SELECT id FROM cases);

CREATE INDEX rows_with_problem ON study_rows (study) WHERE problem IS NOT NULL;

-- A study's input file. `cells` is a JSON array, and null once the record is erased.
CREATE TABLE source_tables (
    study TEXT PRIMARY KEY REFERENCES studies ON DELETE CASCADE ON UPDATE CASCADE,
    format TEXT NOT NULL,
    columns TEXT NOT NULL,
    abstract_index INTEGER,
    title_index INTEGER
);
CREATE TABLE source_rows (
    study TEXT NOT NULL REFERENCES studies ON DELETE CASCADE ON UPDATE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    study_position INTEGER,           -- of its row in study_rows; null if the study did not draw it
    text_hash TEXT,
    cells TEXT,
    PRIMARY KEY (study, position)
);
CREATE INDEX source_rows_by_text ON source_rows (text_hash);

-- By a profile's `prediction_key`: the adopted risk model, and the classes' MeSH prefixes.
CREATE TABLE risk_models (key TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE mesh_prefixes (key TEXT PRIMARY KEY, json TEXT NOT NULL);

-- In these three, `study` may also name a bundled study.
CREATE TABLE policies (study TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE review_samples (
    study TEXT NOT NULL,
    rank INTEGER NOT NULL,            -- the order of the draw, from 0
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    PRIMARY KEY (study, case_id)
) WITHOUT ROWID;
CREATE INDEX samples_by_case ON review_samples (case_id);
CREATE TABLE assignments (
    study TEXT NOT NULL,
    case_id TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    reviewer_key TEXT NOT NULL,       -- case-folded
    after_number INTEGER NOT NULL,    -- the log's length at the assignment
    is_pending INTEGER NOT NULL DEFAULT 1,  -- derived by case_index.py
    PRIMARY KEY (case_id, study, reviewer_key),
    FOREIGN KEY (study, case_id) REFERENCES review_samples ON DELETE CASCADE ON UPDATE CASCADE
) WITHOUT ROWID;
CREATE INDEX assignments_pending ON assignments (reviewer_key) WHERE is_pending;

-- The case that each reviewer has open, so that the queue does not hand it to another.
CREATE TABLE claims (
    reviewer_key TEXT PRIMARY KEY,
    case_id TEXT NOT NULL,
    expires REAL NOT NULL
) WITHOUT ROWID;

-- Derived by case_index.py. `key` identifies the vocabulary and the prefixes.
CREATE TABLE concept_counts (
    case_id TEXT PRIMARY KEY REFERENCES cases ON DELETE CASCADE,
    key TEXT NOT NULL,
    json TEXT NOT NULL
) WITHOUT ROWID;

-- Derived from the other tables by case_index.py: one row for each listing of a classified case.
CREATE TABLE case_index (
    source TEXT NOT NULL,             -- a study's name, or '' for the standalone cases
    position INTEGER NOT NULL,
    case_id TEXT NOT NULL REFERENCES cases ON DELETE CASCADE,
    is_first INTEGER NOT NULL,        -- the case's first listing in this source
    is_primary INTEGER NOT NULL,      -- the one listing that represents it among all sources
    is_damaged INTEGER NOT NULL DEFAULT 0,  -- if set, the remaining columns are null
    true_label TEXT,                  -- the reference label, or the source's label if that is no class
    label TEXT,
    is_label_listed INTEGER,
    is_multi_label INTEGER,
    is_single_label INTEGER,
    has_reviewed_label INTEGER,
    is_misclassified INTEGER,
    is_sampled INTEGER,
    is_explained INTEGER,
    flag_mask INTEGER,                -- without low_agreement, which depends on a setting
    priority REAL,                    -- negated, so that the queue is in ascending order
    margin REAL,
    risk REAL,                        -- infinite if the label can never be accepted unread
    is_fitted INTEGER,                -- the risk model was fitted on this text
    file_error INTEGER,               -- whether the label differs from the file's; null without one
    sample_rank INTEGER,              -- null unless the source's review sample drew the case
    is_pending INTEGER,               -- an assigned reviewer has yet to decide
    review_status TEXT,               -- null if the case has no log entry and no assignment
    review_error INTEGER,             -- whether the decided label differs from the model's
    final_error INTEGER,              -- whether the decided label differs from the file's
    agreement REAL,                   -- adjusted; null unless it is explained and long enough
    profile TEXT,                     -- the fingerprint; null if agreement is
    result_keys TEXT,                 -- JSON: the methods and checks with a result, if explained
    PRIMARY KEY (source, position, case_id)
) WITHOUT ROWID;
CREATE INDEX index_by_case ON case_index (case_id);
CREATE INDEX index_by_outcome ON case_index
    (source, is_damaged, true_label, label, is_label_listed, is_multi_label, is_single_label,
     has_reviewed_label);
CREATE INDEX index_by_priority ON case_index
    (source, priority, margin, position, is_first, is_primary, is_damaged, flag_mask, risk,
     review_status, agreement, profile);
CREATE INDEX index_of_review_sample ON case_index (source, sample_rank)
    WHERE sample_rank IS NOT NULL;
CREATE INDEX index_of_sample ON case_index (source, result_keys, agreement)
    WHERE is_sampled AND is_explained;

-- The cases whose rows in case_index must be recomputed.
CREATE TABLE stale_cases (case_id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TRIGGER index_case_update AFTER UPDATE ON cases BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (new.id);
END;
CREATE TRIGGER index_log_insert AFTER INSERT ON log BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (new.case_id);
END;
CREATE TRIGGER index_row_insert AFTER INSERT ON study_rows BEGIN
    INSERT OR IGNORE INTO stale_cases
    SELECT id FROM cases WHERE id = new.case_id AND entailments IS NOT NULL;
END;
CREATE TRIGGER index_row_update AFTER UPDATE ON study_rows WHEN old.case_id IS NOT NULL BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (old.case_id);
END;
CREATE TRIGGER index_row_delete AFTER DELETE ON study_rows WHEN old.case_id IS NOT NULL BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (old.case_id);
END;
CREATE TRIGGER index_assignment_insert AFTER INSERT ON assignments BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (new.case_id);
END;
CREATE TRIGGER index_sample_delete AFTER DELETE ON review_samples BEGIN
    INSERT OR IGNORE INTO stale_cases VALUES (old.case_id);
END;

CREATE TRIGGER study_deleted AFTER DELETE ON studies BEGIN
    DELETE FROM policies WHERE study = old.name;
    DELETE FROM review_samples WHERE study = old.name;
END;
CREATE TRIGGER study_renamed AFTER UPDATE OF name ON studies BEGIN
    UPDATE policies SET study = new.name WHERE study = old.name;
    UPDATE review_samples SET study = new.name WHERE study = old.name;
END;
