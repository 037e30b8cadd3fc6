; Empty, to hide the query that Helix may ship for another PTX grammar.
