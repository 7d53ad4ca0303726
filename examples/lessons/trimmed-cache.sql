CREATE LOCAL WINDOW counts AS
  SELECT player, count(*) AS n
  FROM goals KEEP 10 MINUTES
  GROUP BY player;

CREATE FLEX Trimmer IN counts
  OUT OUTPUT WINDOW trimmed
  SCHEMA (place long, player string, n long)
  PRIMARY KEY (place)
BEGIN
  DECLARE
    eventCache(counts[], coalesce, n desc) best;
  END;
  ON counts {
    // Keeps two, and forgets the third.
    deleteCache(best, 2);
    long place := 1;
    while (place <= 2) {
      typeof(trimmed) row := getCache(best, place - 1);
      long opcode := upsert;
      if (isnull(row)) opcode := safedelete;
      row.place := place++;
      output setOpcode(row, opcode);
    }
  };
END;

CREATE OUTPUT WINDOW exact AS
  SELECT player, n FROM counts
  ORDER BY n DESC LIMIT 2;
