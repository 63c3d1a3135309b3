-- JSON: a hash of each email address that has accepted the alert, so that a retry goes only to the others.
ALTER TABLE alerts ADD COLUMN delivered_to TEXT;
