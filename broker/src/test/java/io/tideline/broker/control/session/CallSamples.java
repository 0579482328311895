package io.tideline.broker.control.session;

import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.coordinator.golden.Samples;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A request to each API that one node may call on another, which shows its version. Kafka fixes the layout of each version
 * of its own APIs, so only Tideline's are filled in, and have a response too.
 */
public final class CallSamples {
    private static final int FIRST_OWN_KEY = 1100;

    private CallSamples() {}

    public static void of(ClusterVersion version, Samples samples) {
        for (Api<?, ?> api : Apis.ALL) {
            if (version.versionOf(api).isPresent()) {
                add(api, version, samples);
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Message, R extends Message> void add(
            Api<T, R> api, ClusterVersion version, Samples samples) {
        try {
            Class<?> requestType = Class.forName(Apis.class.getPackageName() + "." + api.name() + "Request");
            Class<?> responseType = Class.forName(Apis.class.getPackageName() + "." + api.name() + "Response");
            T request = (T) (api.key() >= FIRST_OWN_KEY ? filled(requestType) : withDefaults(requestType));
            AdminCodec<T, R> codec = new KafkaApiCodec<>(api);
            samples.add(
                    api.name(),
                    AdminCalls.all().stream().anyMatch(call -> call.codec().equals(codec))
                            ? codec.encode(request, version, () -> new UUID(1, 2))
                                    .message()
                                    .toByteString()
                            : EmbeddedRequests.ofRequest(api, request, version));
            if (api.key() >= FIRST_OWN_KEY) {
                samples.add(
                        api.name() + "Response",
                        EmbeddedRequests.ofResponse(
                                api, version.versionOf(api).orElseThrow(), (R) filled(responseType)));
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(api.name(), e);
        }
    }

    private static Object withDefaults(Class<?> type) throws ReflectiveOperationException {
        Object builder = type.getMethod("builder").invoke(null);
        return builder.getClass().getMethod("build").invoke(builder);
    }

    private static Object filled(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType list) {
            return List.of(filled(list.getActualTypeArguments()[0]));
        }
        Class<?> plain = (Class<?>) type;
        if (!plain.isRecord()) {
            return Map.of(
                            boolean.class,
                            true,
                            byte.class,
                            (byte) 1,
                            short.class,
                            (short) 2,
                            int.class,
                            3,
                            long.class,
                            4L,
                            String.class,
                            "text")
                    .get(plain);
        }
        List<Object> values = new ArrayList<>();
        for (RecordComponent component : plain.getRecordComponents()) {
            values.add(filled(component.getGenericType()));
        }
        return plain.getConstructor(Stream.of(plain.getRecordComponents())
                        .map(RecordComponent::getType)
                        .toArray(Class<?>[]::new))
                .newInstance(values.toArray());
    }
}
