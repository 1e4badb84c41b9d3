-- `taps` less what is not travel. A void undoes its card's last transaction, if that was recent and at the same stop.
-- An undone tap stays for the ledger, under a card of its own so that it comes between no others.
SELECT
    CASE WHEN is_voided THEN -1 - line ELSE card END AS card,
    CASE WHEN is_voided THEN tap + (($VOIDED - ((tap >> 21) & 7)) << 21) ELSE tap END AS tap,
    fare, line $riders
FROM (
    SELECT
        *,
        coalesce(
            (after >> 21) & 7 = $VOID
            AND (after >> 9) & 4095 IN (0, (tap >> 9) & 4095)
            AND (after >> 24) - (tap >> 24) <= $longest_trip_seconds,
            false
        ) AS is_voided
    FROM (SELECT *, lead(tap) OVER (PARTITION BY card ORDER BY tap, line) AS after FROM taps)
)
WHERE (tap >> 21) & 7 NOT IN ($NOT_TRAVEL, $VOID)
