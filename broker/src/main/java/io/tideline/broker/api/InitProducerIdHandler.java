package io.tideline.broker.api;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ProducerIdBlock;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.message.InitProducerIdRequest;
import io.tideline.protocol.message.InitProducerIdResponse;
import java.util.concurrent.atomic.AtomicLong;

/** Gives idempotent producers their ids, from the block that came with this process's registration. */
final class InitProducerIdHandler implements ApiHandler<InitProducerIdRequest, InitProducerIdResponse> {
    private final ProducerIdBlock block;
    private final AtomicLong next;

    InitProducerIdHandler(ProducerIdBlock block) {
        this.block = block;
        this.next = new AtomicLong(block.first());
    }

    @Override
    public void handle(InitProducerIdRequest request, Exchange<InitProducerIdResponse> exchange) {
        if (request.transactionalId() != null) {
            exchange.respond(InitProducerIdResponse.builder()
                    .errorCode(ErrorCode.INVALID_REQUEST.code())
                    .producerEpoch((short) -1)
                    .build());
            return;
        }
        long id = next.getAndIncrement();
        Invariant.check(id < block.endExclusive(), "this process has handed out all of its producer ids");
        exchange.respond(InitProducerIdResponse.builder().producerId(id).build());
    }
}
