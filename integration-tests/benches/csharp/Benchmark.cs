// Times the C# that `outrigger bindings` generates for ../world/world.proto, and prints one line of JSON.
// Usage: Benchmark CONTRACT MODS_DIRECTORY DATA_DIRECTORY RUN_DIRECTORY

using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using Outrigger;
using WorldContract;

static class Benchmark
{
    const int ApplicationCount = 200;
    const int EntityCount = 500;
    const int SampleCount = 1000;
    // .NET optimizes a method fully only after it has run for a while.
    static readonly TimeSpan WarmUpTime = TimeSpan.FromSeconds(2);
    static readonly string[] Kinds = { "fire", "ice", "blunt" };

    static readonly Hit hit = new Hit();
    static readonly Entities world = new Entities();
    static WorldMods mods;
    static double sumOfMoves;

    static void Main(string[] arguments)
    {
        var budgets = new { sustainedCores = 64, handlerCpuMs = 10000 };
        var config = new { contract = arguments[0], mods = new[] { arguments[1] }, data = arguments[2], runDir = arguments[3], budgets };
        using (var host = new OutriggerHost(config))
        {
            mods = new WorldMods(host);
            mods.EntitiesMoveCalled += (moves, mod) =>
            {
                foreach (var move in moves.Moves_) sumOfMoves += move.X;
            };
            for (host.Pump(); !(bool)host.Snapshot.State["ready"]; host.Pump()) Thread.Sleep(1);
            world.Entities_.AddRange(Enumerable.Range(0, EntityCount).Select(index => new Entity()));
            Console.WriteLine("{" + Measure("rules", ApplyRules) + "," + Measure("entities", ExchangeEntities) + "}");
        }
    }

    // `runRound` returns the ticks that count. The garbage is the mean of all rounds.
    static string Measure(string name, Func<long> runRound)
    {
        for (var clock = Stopwatch.StartNew(); clock.Elapsed < WarmUpTime;) runRound();
        var ticks = new long[SampleCount];
        var bytesBefore = GC.GetAllocatedBytesForCurrentThread();
        for (var index = 0; index < SampleCount; index++) ticks[index] = runRound();
        var garbageBytes = (GC.GetAllocatedBytesForCurrentThread() - bytesBefore + SampleCount - 1) / SampleCount;
        Array.Sort(ticks);
        var medianNs = (long)(ticks[SampleCount / 2] * 1e9 / Stopwatch.Frequency);
        return "\"" + name + "Ns\":" + medianNs + ",\"" + name + "GarbageBytes\":" + garbageBytes;
    }

    static long ApplyRules()
    {
        var start = Stopwatch.GetTimestamp();
        double sum = 0;
        for (var index = 0; index < ApplicationCount; index++)
        {
            hit.Kind = Kinds[index % Kinds.Length];
            hit.Amount = index;
            sum += mods.ApplyDamageTaken(hit).Amount;
        }
        var ticks = Stopwatch.GetTimestamp() - start;
        // The sum of all amounts, again of each third one, and 5 for each.
        if (sum != 19900 + 6633 + 1000) throw new Exception("the rules gave the sum " + sum);
        return ticks;
    }

    // The pumps that find no call are the wait for the mod, which is not counted.
    static long ExchangeEntities()
    {
        sumOfMoves = 0;
        var start = Stopwatch.GetTimestamp();
        for (var index = 0; index < EntityCount; index++)
        {
            var entity = world.Entities_[index];
            entity.Id = (uint)index;
            entity.X = index * 0.5f;
            entity.Y = index * 0.25f;
            entity.Health = 100;
        }
        mods.EmitEntitiesMoved(world);
        mods.Host.Pump();
        var ticks = Stopwatch.GetTimestamp() - start;
        while (sumOfMoves == 0)
        {
            Thread.Yield();
            start = Stopwatch.GetTimestamp();
            mods.Host.Pump();
            if (sumOfMoves != 0) ticks += Stopwatch.GetTimestamp() - start;
        }
        if (sumOfMoves != 62375 + EntityCount) throw new Exception("the moves have the sum " + sumOfMoves);
        return ticks;
    }
}
