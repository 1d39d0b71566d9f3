using System;

namespace Outrigger
{
    /// <summary>The library has refused something. The message says why.</summary>
    public sealed class OutriggerException : Exception
    {
        internal OutriggerException(string message) : base(message) { }
    }

    /// <summary>A mod's call or query, already checked, or a request of the host's library.</summary>
    public sealed class Request
    {
        readonly OutriggerHost host;
        readonly ulong number;

        internal Request(OutriggerHost host, Json message)
        {
            this.host = host;
            number = (ulong)message["request"];
            Mod = (string)message["mod"];
            Name = (string)message["name"];
            Argument = message["argument"];
        }

        /// <summary>The id of the mod that made it. Null for a request of the library.</summary>
        public string Mod { get; }

        /// <summary>Such as "camera.shake".</summary>
        public string Name { get; }

        /// <summary>What was passed.</summary>
        public Json Argument { get; }

        /// <summary>It is a query: answer or refuse it once, in this frame or a later one.</summary>
        public bool NeedsAnswer => number != 0;

        /// <summary>Answers it, or does nothing if its mod has stopped since. False when the queue is full: try again in a later frame.</summary>
        public bool Answer(object answer) => host.Answer(number, answer);

        /// <summary>Rejects the mod's promise. False when the queue is full.</summary>
        public bool Refuse(string reason) => host.Refuse(number, reason);
    }

    /// <summary>A line of the log. Its text may come from a mod.</summary>
    public sealed class LogLine
    {
        internal LogLine(Json message)
        {
            Mod = (string)message["mod"];
            Level = (string)message["level"];
            Text = (string)message["text"];
        }

        /// <summary>The mod's id. Empty for Outrigger's own lines.</summary>
        public string Mod { get; }

        /// <summary>"debug", "info", "warn" or "error".</summary>
        public string Level { get; }

        /// <summary>What was logged.</summary>
        public string Text { get; }
    }
}
