# From 3.6: coroutines that await, and an asynchronous generator.
async def produce():
    yield 1
    yield park()


async def consume():
    async for _ in produce():
        pass


async def task():
    await consume()


task().send(None)
