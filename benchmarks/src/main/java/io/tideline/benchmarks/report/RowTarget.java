package io.tideline.benchmarks.report;

import java.text.NumberFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;

/** What Tideline's figure must reach. */
public sealed interface RowTarget {
    String describe();

    /** Whose figure {@link #isMet} is given. */
    default Rival rival() {
        return Rival.KAFKA;
    }

    /** Empty if a figure that the judgement needs was not measured. */
    Optional<Boolean> isMet(double tideline, OptionalDouble kafka);

    record AtLeast(double timesKafka) implements RowTarget {
        @Override
        public String describe() {
            return "at least " + timesKafka + " x Kafka";
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return kafka.stream()
                    .mapToObj(figure -> tideline >= timesKafka * figure)
                    .findAny();
        }
    }

    record AtLeastKafkaWithFsync(double times) implements RowTarget {
        @Override
        public String describe() {
            return "at least " + times + " x Kafka with fsync";
        }

        @Override
        public Rival rival() {
            return Rival.KAFKA_FSYNC;
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return new AtLeast(times).isMet(tideline, kafka);
        }
    }

    record AtMost(double timesKafka) implements RowTarget {
        @Override
        public String describe() {
            return "at most " + timesKafka + " x Kafka";
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return kafka.stream()
                    .mapToObj(figure -> tideline <= timesKafka * figure)
                    .findAny();
        }
    }

    record NoLessThan(double least) implements RowTarget {
        @Override
        public String describe() {
            return "at least " + NumberFormat.getInstance(Locale.ROOT).format(least);
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return Optional.of(tideline >= least);
        }
    }

    record NoMoreThan(double most) implements RowTarget {
        @Override
        public String describe() {
            return "at most " + most;
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return Optional.of(tideline <= most);
        }
    }

    record Within(int seconds) implements RowTarget {
        @Override
        public String describe() {
            return "at most " + seconds + " s";
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return Optional.of(tideline <= seconds);
        }
    }

    record UpTo(int count) implements RowTarget {
        @Override
        public String describe() {
            return "at most " + count;
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return Optional.of(tideline <= count);
        }
    }

    record Zero() implements RowTarget {
        @Override
        public String describe() {
            return "none";
        }

        @Override
        public Optional<Boolean> isMet(double tideline, OptionalDouble kafka) {
            return Optional.of(tideline == 0);
        }
    }
}
