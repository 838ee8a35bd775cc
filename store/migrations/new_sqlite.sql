CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);

CREATE TABLE groups (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_groups PRIMARY KEY (id), 
	CONSTRAINT uq_groups_name UNIQUE (name)
);

CREATE TABLE texts (
	digest TEXT NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_texts PRIMARY KEY (digest)
);

CREATE TABLE users (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_users PRIMARY KEY (id), 
	CONSTRAINT uq_users_name UNIQUE (name)
);

CREATE TABLE libraries (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	origin TEXT, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_libraries PRIMARY KEY (id), 
	CONSTRAINT fk_libraries_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT uq_libraries_owner_id_origin UNIQUE (owner_id, origin)
);

CREATE TABLE memberships (
	user_id TEXT NOT NULL, 
	group_id TEXT NOT NULL, 
	CONSTRAINT pk_memberships PRIMARY KEY (user_id, group_id), 
	CONSTRAINT fk_memberships_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memberships_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE records (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	answers TEXT, 
	session_id TEXT, 
	title TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	template TEXT NOT NULL, 
	status TEXT NOT NULL, 
	review_state TEXT, 
	summary TEXT, 
	task TEXT NOT NULL, 
	"plan" TEXT, 
	questions TEXT, 
	asked TEXT NOT NULL, 
	held TEXT, 
	archived_at DOUBLE, 
	inbox_from TEXT, 
	version_no INTEGER NOT NULL, 
	parent_record_id TEXT, 
	root_record_id TEXT NOT NULL, 
	last_error TEXT, 
	latest_run_id TEXT, 
	head_version INTEGER NOT NULL, 
	package_version INTEGER, 
	created_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, question TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT pk_records PRIMARY KEY (id), 
	CONSTRAINT fk_records_answers FOREIGN KEY(answers) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_records_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_records_answers ON records (answers);

CREATE INDEX ix_records_created_at ON records (created_at);

CREATE INDEX ix_records_owner_id_created_at ON records (owner_id, created_at);

CREATE TABLE tokens (
	digest TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	CONSTRAINT pk_tokens PRIMARY KEY (digest), 
	CONSTRAINT fk_tokens_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE decisions (
	position INTEGER NOT NULL, 
	record_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	decision TEXT NOT NULL, 
	CONSTRAINT pk_decisions PRIMARY KEY (position), 
	CONSTRAINT fk_decisions_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_decisions_user_id FOREIGN KEY(user_id) REFERENCES users (id)
);

CREATE INDEX ix_decisions_record_id ON decisions (record_id);

CREATE TABLE documents (
	id TEXT NOT NULL, 
	library_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	error TEXT, 
	CONSTRAINT pk_documents PRIMARY KEY (id), 
	CONSTRAINT fk_documents_library_id FOREIGN KEY(library_id) REFERENCES libraries (id) ON DELETE CASCADE, 
	CONSTRAINT uq_documents_library_id_name UNIQUE (library_id, name)
);

CREATE TABLE messages (
	position INTEGER NOT NULL, 
	record_id TEXT NOT NULL, 
	message TEXT NOT NULL, 
	CONSTRAINT pk_messages PRIMARY KEY (position), 
	CONSTRAINT fk_messages_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE
);

CREATE INDEX ix_messages_record_id ON messages (record_id);

CREATE TABLE packages (
	record_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	parent TEXT, 
	content TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_packages PRIMARY KEY (record_id, version), 
	CONSTRAINT fk_packages_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE
);

CREATE TABLE runs (
	id TEXT NOT NULL, 
	record_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	error TEXT, 
	brief TEXT NOT NULL, 
	revision TEXT, 
	last_event_id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	ended_at DOUBLE, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE
);

CREATE INDEX ix_runs_record_id ON runs (record_id);

CREATE INDEX ix_runs_status ON runs (status);

CREATE UNIQUE INDEX one_live_run_for_a_record ON runs (record_id) WHERE status in ('queued', 'running') and kind <> 'plan';

CREATE TABLE events (
	run_id TEXT NOT NULL, 
	id INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	data TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_events PRIMARY KEY (run_id, id), 
	CONSTRAINT fk_events_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE meters (
	run_id TEXT NOT NULL, 
	meter TEXT NOT NULL, 
	used INTEGER NOT NULL, 
	cap INTEGER NOT NULL, 
	CONSTRAINT pk_meters PRIMARY KEY (run_id, meter), 
	CONSTRAINT fk_meters_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE sources (
	id TEXT NOT NULL, 
	document_id TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	current BOOLEAN NOT NULL, 
	text_digest TEXT NOT NULL, 
	card TEXT NOT NULL, 
	structure TEXT NOT NULL, 
	skipped TEXT, 
	CONSTRAINT pk_sources PRIMARY KEY (id), 
	CONSTRAINT fk_sources_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sources_text_digest FOREIGN KEY(text_digest) REFERENCES texts (digest), 
	CONSTRAINT uq_sources_document_id_version UNIQUE (document_id, version)
);

CREATE INDEX ix_sources_text_digest ON sources (text_digest);

CREATE TABLE basket (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	source_id TEXT NOT NULL, 
	span_start INTEGER, 
	span_end INTEGER, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_basket PRIMARY KEY (id), 
	CONSTRAINT fk_basket_source_id FOREIGN KEY(source_id) REFERENCES sources (id) ON DELETE CASCADE, 
	CONSTRAINT fk_basket_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_basket_user_id ON basket (user_id);

CREATE TABLE outbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	work_id TEXT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	sent_at DOUBLE, 
	CONSTRAINT fk_outbox_work_id FOREIGN KEY(work_id) REFERENCES work_items (id) ON DELETE CASCADE
);

CREATE INDEX ix_outbox_work_id ON outbox (work_id);

CREATE TABLE record_sources (
	record_id TEXT NOT NULL, 
	source_id TEXT NOT NULL, 
	CONSTRAINT pk_record_sources PRIMARY KEY (record_id, source_id), 
	CONSTRAINT fk_record_sources_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_record_sources_source_id FOREIGN KEY(source_id) REFERENCES sources (id) ON DELETE CASCADE
);

CREATE INDEX ix_record_sources_source_id ON record_sources (source_id);

CREATE TABLE search_libraries (
	"key" INTEGER NOT NULL, 
	library_id VARCHAR NOT NULL, 
	revision INTEGER NOT NULL, 
	vector_revision INTEGER NOT NULL, embedder VARCHAR DEFAULT '' NOT NULL, waiting BIGINT DEFAULT '0' NOT NULL, seconds_a_term DOUBLE, 
	PRIMARY KEY ("key"), 
	CONSTRAINT uq_search_libraries_library_id UNIQUE (library_id)
);

CREATE TABLE search_sources (
	"key" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	source_id VARCHAR NOT NULL, 
	library INTEGER NOT NULL, 
	origin BLOB NOT NULL, asked_at DOUBLE, 
	FOREIGN KEY(library) REFERENCES search_libraries ("key")
);

CREATE INDEX ix_search_sources_source_id ON search_sources (source_id);

CREATE INDEX ix_search_sources_library ON search_sources (library);

CREATE TABLE search_passages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	library INTEGER NOT NULL, 
	source INTEGER NOT NULL, 
	length INTEGER NOT NULL, 
	year INTEGER, 
	embedded_by VARCHAR NOT NULL, 
	excerpt BLOB NOT NULL, 
	vectors BLOB, 
	FOREIGN KEY(library) REFERENCES search_libraries ("key"), 
	FOREIGN KEY(source) REFERENCES search_sources ("key")
);

CREATE INDEX ix_search_passages_embedded_by ON search_passages (embedded_by);

CREATE INDEX ix_search_passages_source ON search_passages (source);

CREATE INDEX ix_search_passages_library ON search_passages (library, embedded_by, source, length, year);

CREATE VIRTUAL TABLE search_terms USING fts5(title, body, columnsize=0, tokenize="ascii tokenchars '_.'");

CREATE VIRTUAL TABLE search_postings USING fts5vocab(search_terms, instance);

CREATE TABLE errands (
	run_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	work_id TEXT NOT NULL, 
	lease TEXT NOT NULL, 
	outcome TEXT, 
	CONSTRAINT pk_errands PRIMARY KEY (run_id, "key"), 
	CONSTRAINT fk_errands_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);

CREATE TABLE outside_replies (
	"key" TEXT NOT NULL, 
	body TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_outside_replies PRIMARY KEY ("key")
);

CREATE INDEX ix_outside_replies_expires_at ON outside_replies (expires_at);

CREATE TABLE service_turns (
	service TEXT NOT NULL, 
	free_at DOUBLE NOT NULL, 
	CONSTRAINT pk_service_turns PRIMARY KEY (service)
);

CREATE TABLE disabled_users (
	user_id TEXT NOT NULL, 
	since DOUBLE NOT NULL, 
	PRIMARY KEY (user_id), 
	CONSTRAINT fk_disabled_users_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE allowances (
	group_id TEXT NOT NULL, 
	allowance TEXT NOT NULL, 
	PRIMARY KEY (group_id), 
	CONSTRAINT fk_allowances_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);

CREATE TABLE deleted_runs (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	counts BOOLEAN NOT NULL, 
	tokens BIGINT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_deleted_runs_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE library_shares (
	library_id TEXT NOT NULL, 
	group_id TEXT NOT NULL, 
	PRIMARY KEY (library_id, group_id), 
	CONSTRAINT fk_library_shares_library_id FOREIGN KEY(library_id) REFERENCES libraries (id) ON DELETE CASCADE, 
	CONSTRAINT fk_library_shares_group_id FOREIGN KEY(group_id) REFERENCES groups (id) ON DELETE CASCADE
);

CREATE TABLE share_links (
	id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	record_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	version INTEGER, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE, 
	PRIMARY KEY (id), 
	CONSTRAINT uq_share_links_digest UNIQUE (digest), 
	CONSTRAINT fk_share_links_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_share_links_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_share_links_record_id ON share_links (record_id);

CREATE TABLE tombstones (
	id TEXT NOT NULL, 
	tombstone TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);

CREATE TABLE purged_sources (
	id TEXT NOT NULL, 
	tombstone_id TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_purged_sources_tombstone_id FOREIGN KEY(tombstone_id) REFERENCES tombstones (id) ON DELETE CASCADE
);

CREATE INDEX ix_records_listed ON records (kind, owner_id, archived_at, status, review_state, mode, template, session_id, root_record_id, created_at, updated_at, title, id);

CREATE TABLE templates (
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	source TEXT NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	CONSTRAINT pk_templates PRIMARY KEY (user_id, name), 
	CONSTRAINT fk_templates_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE imports (
	record_id TEXT NOT NULL, 
	pack BLOB NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_imports PRIMARY KEY (record_id), 
	CONSTRAINT fk_imports_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE
);

CREATE TABLE maps (
	id TEXT NOT NULL, 
	owner_id TEXT NOT NULL, 
	record_id TEXT, 
	title TEXT NOT NULL, 
	language TEXT NOT NULL, 
	recipe TEXT NOT NULL, 
	built_from TEXT NOT NULL, 
	atlas TEXT NOT NULL, 
	counts TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	CONSTRAINT pk_maps PRIMARY KEY (id), 
	CONSTRAINT fk_maps_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_maps_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE
);

CREATE INDEX ix_maps_owner_id ON maps (owner_id);

CREATE INDEX ix_maps_record_id ON maps (record_id);

CREATE TABLE map_aliases (
	user_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	alias TEXT NOT NULL, 
	CONSTRAINT pk_map_aliases PRIMARY KEY (user_id, "key"), 
	CONSTRAINT fk_map_aliases_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE memory_supervisors (
	user_id TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	preferences TEXT NOT NULL, 
	PRIMARY KEY (user_id), 
	CONSTRAINT fk_memory_supervisors_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE TABLE memory_plans (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	period TEXT NOT NULL, 
	interval_minutes INTEGER NOT NULL, 
	suggest BOOLEAN NOT NULL, 
	paused BOOLEAN NOT NULL, 
	next_at DOUBLE NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_plans_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_plans_next_at ON memory_plans (next_at);

CREATE TABLE memory_reviews (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	status TEXT NOT NULL, 
	began_by TEXT NOT NULL, 
	scope TEXT NOT NULL, 
	period TEXT NOT NULL, 
	plan_id TEXT, 
	error TEXT, 
	result TEXT, 
	lease TEXT, 
	suggest BOOLEAN NOT NULL, 
	total INTEGER, 
	done INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	batches INTEGER NOT NULL, 
	sources_read INTEGER NOT NULL, 
	takes INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	lease_until DOUBLE, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_reviews_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_reviews_status ON memory_reviews (status);

CREATE INDEX ix_memory_reviews_user_id_created_at ON memory_reviews (user_id, created_at);

CREATE TABLE memory_parts (
	review_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	failed BOOLEAN NOT NULL, 
	PRIMARY KEY (review_id, position), 
	CONSTRAINT fk_memory_parts_review_id FOREIGN KEY(review_id) REFERENCES memory_reviews (id) ON DELETE CASCADE
);

CREATE TABLE memory_sources (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	line_id TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	last_review_id TEXT NOT NULL, 
	length INTEGER NOT NULL, 
	read_to INTEGER NOT NULL, 
	time DOUBLE NOT NULL, 
	read_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_sources_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_sources_last_review_id ON memory_sources (last_review_id);

CREATE INDEX ix_memory_sources_line_id ON memory_sources (line_id);

CREATE INDEX ix_memory_sources_review_id ON memory_sources (review_id);

CREATE INDEX ix_memory_sources_subject_id_user_id ON memory_sources (subject_id, user_id);

CREATE TABLE memory_snapshots (
	id TEXT NOT NULL, 
	record_id TEXT, 
	other_record_id TEXT, 
	document_id TEXT, 
	other_document_id TEXT, 
	library_id TEXT, 
	title TEXT NOT NULL, 
	text TEXT, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_snapshots_id FOREIGN KEY(id) REFERENCES memory_sources (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_snapshots_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_snapshots_other_record_id FOREIGN KEY(other_record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_snapshots_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_snapshots_other_document_id FOREIGN KEY(other_document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_snapshots_library_id FOREIGN KEY(library_id) REFERENCES libraries (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_snapshots_document_id ON memory_snapshots (document_id);

CREATE INDEX ix_memory_snapshots_library_id ON memory_snapshots (library_id);

CREATE INDEX ix_memory_snapshots_other_document_id ON memory_snapshots (other_document_id);

CREATE INDEX ix_memory_snapshots_other_record_id ON memory_snapshots (other_record_id);

CREATE INDEX ix_memory_snapshots_record_id ON memory_snapshots (record_id);

CREATE TABLE memory_items (
	id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	type TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	line_id TEXT NOT NULL, 
	record_id TEXT, 
	other_record_id TEXT, 
	document_id TEXT, 
	other_document_id TEXT, 
	library_id TEXT, 
	time DOUBLE NOT NULL, 
	current BOOLEAN NOT NULL, 
	passing BOOLEAN NOT NULL, 
	gone BOOLEAN NOT NULL, 
	removed BOOLEAN NOT NULL, 
	basis TEXT NOT NULL, 
	written_by TEXT NOT NULL, 
	state TEXT, 
	from_id TEXT, 
	to_id TEXT, 
	"key" TEXT, 
	review_id TEXT, 
	terms TEXT NOT NULL, 
	own_terms TEXT, 
	own_title TEXT, 
	own_text TEXT, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	cites TEXT NOT NULL, 
	passages TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_items_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_items_record_id FOREIGN KEY(record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_items_other_record_id FOREIGN KEY(other_record_id) REFERENCES records (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_items_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_items_other_document_id FOREIGN KEY(other_document_id) REFERENCES documents (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_items_library_id FOREIGN KEY(library_id) REFERENCES libraries (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_items_document_id ON memory_items (document_id);

CREATE INDEX ix_memory_items_from_id ON memory_items (from_id);

CREATE INDEX ix_memory_items_key ON memory_items ("key");

CREATE INDEX ix_memory_items_library_id ON memory_items (library_id);

CREATE INDEX ix_memory_items_line_id_type ON memory_items (line_id, type);

CREATE INDEX ix_memory_items_other_document_id ON memory_items (other_document_id);

CREATE INDEX ix_memory_items_other_record_id ON memory_items (other_record_id);

CREATE INDEX ix_memory_items_record_id ON memory_items (record_id);

CREATE INDEX ix_memory_items_review_id ON memory_items (review_id);

CREATE INDEX ix_memory_items_to_id ON memory_items (to_id);

CREATE INDEX ix_memory_items_user_id_type_time ON memory_items (user_id, type, time);

CREATE TABLE memory_marks (
	user_id TEXT NOT NULL, 
	subject_id TEXT NOT NULL, 
	line_id TEXT NOT NULL, 
	stamp DOUBLE NOT NULL, 
	since DOUBLE NOT NULL, 
	tally INTEGER NOT NULL, 
	PRIMARY KEY (user_id, subject_id), 
	CONSTRAINT fk_memory_marks_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_marks_line_id FOREIGN KEY(line_id) REFERENCES memory_items (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_marks_line_id ON memory_marks (line_id);

CREATE TABLE memory_corrections (
	id TEXT NOT NULL, 
	item_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	"before" TEXT NOT NULL, 
	undone BOOLEAN NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_corrections_item_id FOREIGN KEY(item_id) REFERENCES memory_items (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_corrections_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_corrections_item_id ON memory_corrections (item_id);

CREATE INDEX ix_memory_corrections_user_id_created_at ON memory_corrections (user_id, created_at);

CREATE TABLE memory_suggestions (
	id TEXT NOT NULL, 
	item_id TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	state TEXT NOT NULL, 
	line_id TEXT NOT NULL, 
	review_id TEXT NOT NULL, 
	title TEXT NOT NULL, 
	text TEXT NOT NULL, 
	grounds TEXT NOT NULL, 
	passing BOOLEAN NOT NULL, 
	created_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT fk_memory_suggestions_item_id FOREIGN KEY(item_id) REFERENCES memory_items (id) ON DELETE CASCADE, 
	CONSTRAINT fk_memory_suggestions_user_id FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_memory_suggestions_item_id ON memory_suggestions (item_id);

CREATE INDEX ix_memory_suggestions_line_id ON memory_suggestions (line_id);

CREATE INDEX ix_memory_suggestions_user_id_created_at ON memory_suggestions (user_id, created_at);

CREATE INDEX ix_records_versions ON records (root_record_id, kind, owner_id);

CREATE TABLE pools (
	role TEXT NOT NULL, 
	wanted INTEGER NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	CONSTRAINT pk_pools PRIMARY KEY (role)
);

CREATE TABLE gateways (
	id TEXT NOT NULL, 
	cluster TEXT NOT NULL, 
	release TEXT NOT NULL, 
	release_since DOUBLE NOT NULL, 
	version TEXT NOT NULL, 
	host TEXT NOT NULL, 
	pid INTEGER NOT NULL, 
	bus BOOLEAN NOT NULL, 
	replicas TEXT NOT NULL, 
	started_at DOUBLE NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	CONSTRAINT pk_gateways PRIMARY KEY (id)
);

CREATE TABLE tallies (
	id INTEGER NOT NULL, 
	measure TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	bucket INTEGER NOT NULL, 
	times BIGINT NOT NULL, 
	seconds DOUBLE NOT NULL, 
	CONSTRAINT pk_tallies PRIMARY KEY (id)
);

CREATE TABLE connections (
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_connections PRIMARY KEY (kind, name)
);

CREATE TABLE local_only_libraries (
	library_id TEXT NOT NULL, 
	CONSTRAINT pk_local_only_libraries PRIMARY KEY (library_id), 
	CONSTRAINT fk_local_only_libraries_library_id FOREIGN KEY(library_id) REFERENCES libraries (id) ON DELETE CASCADE
);

CREATE TABLE replies (
	user_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	call TEXT NOT NULL, 
	body_digest TEXT, 
	status INTEGER, 
	reply TEXT, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (user_id, "key"), 
	FOREIGN KEY(user_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_replies_expires_at ON replies (expires_at);

CREATE TABLE originals (
	source_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	reader INTEGER NOT NULL, 
	CONSTRAINT pk_originals PRIMARY KEY (source_id), 
	CONSTRAINT fk_originals_source_id FOREIGN KEY(source_id) REFERENCES sources (id) ON DELETE CASCADE
);

CREATE TABLE original_parts (
	document_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	CONSTRAINT pk_original_parts PRIMARY KEY (document_id, digest, position), 
	CONSTRAINT fk_original_parts_document_id FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);

CREATE TABLE "work_items" (
	id TEXT NOT NULL, 
	run_id TEXT, 
	"key" TEXT NOT NULL, 
	role TEXT NOT NULL, 
	step TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	request TEXT NOT NULL, 
	input_digest TEXT NOT NULL, 
	source_ids TEXT NOT NULL, 
	status TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	lease TEXT, 
	lease_until DOUBLE, 
	result TEXT, 
	error TEXT, 
	seconds DOUBLE, 
	created_at DOUBLE NOT NULL, 
	owner_id TEXT, 
	input_version INTEGER DEFAULT '1' NOT NULL, 
	CONSTRAINT pk_work_items PRIMARY KEY (id), 
	CONSTRAINT fk_work_items_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_work_items_run_id_key UNIQUE (run_id, "key"), 
	CONSTRAINT fk_work_items_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_work_items_status_lease_until ON work_items (status, lease_until);

CREATE TABLE "model_calls" (
	id INTEGER NOT NULL, 
	run_id TEXT, 
	call TEXT NOT NULL, 
	owner_id TEXT, 
	tokens INTEGER DEFAULT '0' NOT NULL, 
	created_at DOUBLE DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_model_calls PRIMARY KEY (id), 
	CONSTRAINT fk_model_calls_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE SET NULL, 
	CONSTRAINT fk_model_calls_owner_id FOREIGN KEY(owner_id) REFERENCES users (id) ON DELETE CASCADE
);

CREATE INDEX ix_model_calls_run_id ON model_calls (run_id);

CREATE INDEX ix_model_calls_owner_id_created_at ON model_calls (owner_id, created_at);

INSERT INTO "alembic_version" VALUES('0014')
