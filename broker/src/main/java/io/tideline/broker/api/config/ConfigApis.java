package io.tideline.broker.api.config;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.api.ForwardingHandler;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.machine.LogLevels;
import io.tideline.protocol.message.Apis;

/** The APIs that show and change settings. */
public final class ConfigApis {
    private ConfigApis() {}

    public static void register(GuardedApis apis, ApiContext node, SettingSources sources, LogLevels logLevels) {
        BrokerLoggers loggers = new BrokerLoggers(node.config().nodeId(), logLevels);
        apis.serve(
                        Apis.DESCRIBE_CONFIGS,
                        ConfigGuards::describe,
                        new DescribeConfigsHandler(node::image, node.config().nodeId(), sources, loggers))
                .serve(Apis.LIST_CONFIG_RESOURCES, new ListConfigResourcesHandler(node::image))
                .serve(
                        Apis.ALTER_CONFIGS,
                        ConfigGuards::replace,
                        new ForwardingHandler<>(node.control(), AdminCalls.ALTER_CONFIGS))
                .serve(
                        Apis.INCREMENTAL_ALTER_CONFIGS,
                        ConfigGuards::edit,
                        new IncrementalAlterConfigsHandler(node.control(), loggers));
    }
}
