package io.tideline.broker.api.config;

import io.tideline.broker.config.SettingType;
import io.tideline.broker.machine.LogLevels;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest.AlterableConfig;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's log levels as Kafka's tools see them. A change lasts until the process ends. */
final class BrokerLoggers {
    private static final Logger LOG = LoggerFactory.getLogger(BrokerLoggers.class);

    private static final byte SET = 0;
    private static final byte DELETE = 1;
    private static final List<String> LEVELS = List.of("OFF", "FATAL", "ERROR", "WARN", "INFO", "DEBUG", "TRACE");

    private final int nodeId;
    private final LogLevels levels;

    BrokerLoggers(int nodeId, LogLevels levels) {
        this.nodeId = nodeId;
        this.levels = levels;
    }

    List<ConfigEntry> describe() {
        return levels.all().entrySet().stream()
                .map(logger -> new ConfigEntry(
                        logger.getKey(),
                        logger.getValue(),
                        ConfigSource.LOGGER.code(),
                        List.of(),
                        SettingType.STRING.id(),
                        false,
                        "The level from which this logger's messages are written."))
                .toList();
    }

    /** All of the edits or none. */
    Optional<Refusal> alter(AlterConfigsResource resource, boolean validateOnly, Caller caller) {
        if (!resource.resourceName().equals(Integer.toString(nodeId))) {
            return refuse(
                    ErrorCode.INVALID_REQUEST,
                    "This is node %d, and each node changes only its own log levels.".formatted(nodeId));
        }
        Set<String> loggers = levels.all().keySet();
        Optional<Refusal> refusal = resource.configs().stream()
                .flatMap(edit -> check(edit, loggers).stream())
                .findFirst();
        if (refusal.isEmpty() && !validateOnly) {
            for (AlterableConfig edit : resource.configs()) {
                String level = edit.configOperation() == SET ? edit.value() : null;
                LOG.info(
                        "Setting the log level of {} to {}, as {} has asked",
                        edit.name(),
                        level == null ? "its parent's" : level,
                        UserText.quote(caller.principal()));
                levels.set(edit.name(), level);
            }
        }
        return refusal;
    }

    private static Optional<Refusal> check(AlterableConfig edit, Set<String> loggers) {
        if (!loggers.contains(edit.name())) {
            return refuse(
                    ErrorCode.INVALID_CONFIG,
                    "There is no logger %s. Describe the node's loggers for their names."
                            .formatted(UserText.quote(edit.name())));
        }
        if (edit.configOperation() == SET) {
            String level = edit.value();
            return level != null && LEVELS.contains(level)
                    ? Optional.empty()
                    : refuse(ErrorCode.INVALID_CONFIG, "A log level is one of " + String.join(", ", LEVELS) + ".");
        }
        return edit.configOperation() == DELETE && !edit.name().equals(LogLevels.ROOT)
                ? Optional.empty()
                : refuse(
                        ErrorCode.INVALID_REQUEST, "A log level can only be set or, unless it is the root's, deleted.");
    }

    private static Optional<Refusal> refuse(ErrorCode error, String message) {
        return Optional.of(new Refusal(error, message));
    }
}
