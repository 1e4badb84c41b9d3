-- One row for each tap, with what became of it. DuckDB runs this as it is, and Spark after translation.
--
-- `taps` has card, tap, fare, line and perhaps riders. Sorting is most of the work, so one integer, `tap`, holds
-- all that a neighbour needs. From the top: second, action (3 bits), station (12; 0 is unknown), ticket (9).
WITH neighbours AS (
    SELECT
        card, tap, fare, line $riders,
        lag(tap, 2) OVER card_history AS two_before,
        lag(tap) OVER card_history AS before,
        lead(tap) OVER card_history AS after
    FROM $taps
    WINDOW card_history AS (PARTITION BY card ORDER BY tap $riders)
),
unpacked AS (
    SELECT
        card, fare, line $riders, two_before, before,
        tap >> 24 AS second,
        (tap >> 21) & 7 AS action,
        (tap >> 9) & 4095 AS station,
        tap & 511 AS ticket,
        (after >> 24) - (tap >> 24) AS wait,
        (after >> 21) & 7 AS next_action,
        (after >> 9) & 4095 AS next_station,
        -- Two taps are one if their action and station are, and they are close enough in time.
        CASE WHEN (tap >> 21) & 7 = $BUS THEN 0 ELSE $double_tap_seconds END AS patience,
        CASE WHEN (after >> 9) & 32767 = (tap >> 9) & 32767 THEN (after >> 24) - (tap >> 24) END AS to_repeat,
        CASE WHEN (before >> 9) & 32767 = (tap >> 9) & 32767 THEN (tap >> 24) - (before >> 24) END AS since_first,
        CASE WHEN (two_before >> 9) & 32767 = (tap >> 9) & 32767 THEN (before >> 24) - (two_before >> 24) END AS since_earlier
    FROM neighbours
),
judged AS (
    SELECT
        *,
        -- An exit sorts before an entry of the same second. Unless it ended a trip, it followed that entry.
        action = $ENTRY AND before >> 24 = second AND (before >> 9) & 32767 = ($EXIT << 12) + station
            AND coalesce((two_before >> 21) & 7 <> $ENTRY, true) AS left_at_once
    FROM unpacked
),
linked AS (
    SELECT
        card, line, action, station, ticket, fare $riders,
        -- Of repeated taps the last is kept, since it sees what came next; but it takes the time of the first.
        second - CASE
            WHEN since_first <= patience THEN since_first + CASE WHEN since_earlier <= patience THEN since_earlier ELSE 0 END
            ELSE 0
        END AS first_second,
        wait IS NULL AS is_last,
        before IS NULL OR (since_first <= patience AND two_before IS NULL) AS is_first,
        CASE WHEN left_at_once THEN second ELSE second + wait END AS next_second,
        CASE WHEN left_at_once THEN station ELSE next_station END AS destination,
        CASE
            WHEN action = $VOIDED THEN $UNDONE
            WHEN to_repeat <= patience THEN $DUPLICATE
            WHEN action = $BUS THEN $BOARDING
            WHEN station = 0 THEN $NO_STATION
            WHEN action <> $ENTRY THEN
                CASE WHEN next_action = $BUS AND wait <= $transfer_seconds THEN $TRANSFER ELSE $LEFT END
            WHEN left_at_once THEN $TRIP
            WHEN next_action = $EXIT AND next_station > 0 THEN
                CASE WHEN wait <= $longest_trip_seconds THEN $TRIP ELSE $TOO_LONG END
            ELSE $NO_EXIT
        END AS outcome
    FROM judged
)
SELECT
    card, line, fare $riders, first_second,
    CAST(outcome AS TINYINT) AS outcome,
    CASE
        WHEN (outcome = $NO_EXIT AND is_last) OR (action = $EXIT AND outcome IN ($LEFT, $TRANSFER) AND is_first)
        THEN CAST(floor((first_second + $to_local) / $open_seconds) AS INTEGER)
    END AS open_step,
    CAST(action AS TINYINT) AS action,
    CAST(station AS SMALLINT) AS station,
    CAST(destination AS SMALLINT) AS destination,
    CAST(ticket AS SMALLINT) AS ticket,
    CAST(floor((first_second + $to_local - $interval_origin) / $interval_seconds) AS INTEGER) AS slot,
    CAST(floor((first_second + $to_local - $day_start_seconds) / 86400) AS INTEGER) AS day,
    CASE WHEN outcome = $TRIP THEN CAST(floor((next_second - first_second + 30) / 60) AS SMALLINT) END AS minutes
FROM linked
