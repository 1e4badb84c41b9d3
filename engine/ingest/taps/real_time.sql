-- `taps` on a clock that never changes, for times that were written with no offset.
--
-- In an hour that happens twice, a tap belongs to the second if it is an entry whose exit comes after that hour, or an
-- exit with no entry before it, but with a later entry in that hour that has no exit.
WITH near AS (
    SELECT
        *,
        CAST(floor((tap >> 24) / 3600) AS BIGINT) AS hour,
        (tap >> 21) & 7 AS action,
        coalesce((lag(tap) OVER card_history >> 21) & 7, -1) AS last_action,
        -- The second of two taps at one gate may only repeat the first.
        CASE
            WHEN (lead(tap) OVER card_history >> 9) & 32767 = (tap >> 9) & 32767
                AND (lead(tap) OVER card_history >> 24) - (tap >> 24) <= $double_tap_seconds
            THEN lead(tap, 2) OVER card_history
            ELSE lead(tap) OVER card_history
        END AS after
    FROM $taps
    WHERE $is_near_repeated_hour
    WINDOW card_history AS (PARTITION BY card ORDER BY tap)
),
with_open_entries AS (
    SELECT
        *,
        max(CASE WHEN action = $ENTRY AND coalesce((after >> 21) & 7, -1) <> $EXIT THEN tap END)
            OVER (PARTITION BY card, hour) AS entry_with_no_exit
    FROM near
),
placed AS (
    SELECT
        card, tap, fare, line $riders,
        CASE
            WHEN hour NOT IN ($repeated_hours) THEN 0
            WHEN action = $ENTRY AND (after >> 21) & 7 = $EXIT AND after >> 24 >= (hour + 1) * 3600 THEN 3600
            WHEN action = $EXIT AND last_action <> $ENTRY AND entry_with_no_exit > tap THEN 3600
            ELSE 0
        END AS later
    FROM with_open_entries
    UNION ALL
    SELECT card, tap, fare, line $riders, 0 AS later FROM $taps WHERE NOT ($is_near_repeated_hour)
)
SELECT card, tap + CAST(later + $to_real_time AS BIGINT) * 16777216 AS tap, fare, line $riders
FROM placed
