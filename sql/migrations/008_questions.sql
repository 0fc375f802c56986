ALTER TABLE internal.drafts RENAME TO proposals;
